"""Settings of `ladder`."""

from pydantic import Field

from ..rules.section import Section


class LadderSettings(Section):
    max_rounds: int = Field(default=3, ge=1)
    retry_risk: float = Field(default=0.25, ge=0, le=1)
    """A sentence of higher risk is asked for again while rounds remain, though the verdict would pass it."""
    examples: bool = True
    """Whether each request begins with worked examples. A model tuned for the task needs none."""
    temperature: float = Field(default=0.7, ge=0)
    """The first two rounds are greedy."""
