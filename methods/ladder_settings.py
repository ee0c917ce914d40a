"""Settings of `ladder`."""

from pydantic import Field

from ..rules.section import Section


class LadderSettings(Section):
    max_rounds: int = Field(default=2, ge=1)
    retry_risk: float = Field(default=0.1, ge=0, le=1)
    """A riskier sentence is asked for again while rounds remain. Of Granite 2B's, nearly half are wrong."""
    examples: bool = True
    """Whether each request begins with worked examples. A model tuned for the task needs none."""
    temperature: float = Field(default=0.7, ge=0)
    """For a request that was made before. A new one is greedy."""
