"""Settings of `ladder`."""

from typing import Literal

from pydantic import Field

from ..rules.section import Section


class LadderSettings(Section):
    unit: Literal["sentence", "paragraph"] = "paragraph"
    """What one call rewrites. Small models keep the facts of a sentence, and lose those of a paragraph."""
    max_rounds: int = Field(default=4, ge=1)
    min_entailment: float = Field(default=0.6, ge=0, le=1)
    """For a sentence patched in on its own, in both directions."""
    temperature: float = Field(default=0.7, ge=0)
    """For retries. The first round is greedy."""
