"""Settings of the methods and of the verdict that they share."""

from typing import Literal

from pydantic import Field

from ..rules.section import Section
from .ladder_settings import LadderSettings
from .published_settings import PublishedSettings


class VerdictSettings(Section):
    accept: Literal["at-most", "exact"] = "at-most"
    """Whether a level easier than the target counts as on target."""
    max_risk: float = Field(default=0.5, ge=0, le=1)
    """The highest risk at which a rewrite is delivered."""
    min_meaning: float = Field(default=0, ge=0, le=1)
    """The lowest embedding cosine with its source at which a rewrite is delivered."""
    max_hard_share: float = Field(default=0.05, ge=0, le=1)
    """The share of a text's words that may lie above the target. A word that comes back counts once."""
    keep: tuple[str, ...] = ()
    """Terms that a rewrite must keep wherever its source has them."""


class MethodSettings(PublishedSettings):
    method: str = "ladder"
    max_rounds: int | None = Field(default=None, ge=1)
    """Overrides the method's own round limit."""
    seed: int = 0
    item_words: int = Field(default=250, ge=20)
    """A longer paragraph is cut at sentences into several items."""
    verdict: VerdictSettings = VerdictSettings()
    ladder: LadderSettings = LadderSettings()
    prompts: dict[str, str] = Field(default_factory=dict)
    """Jinja templates that replace built-in prompts, by name."""
    trace: bool = False
