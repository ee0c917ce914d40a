"""Settings of the published methods. The defaults are their papers', where the papers give one."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, StringConstraints

from ..rules.rewriting.substitutions import Part
from ..rules.section import Section

Similarity = Annotated[float, Field(ge=0, le=1)]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class MrsSettings(Section):
    max_rounds: PositiveInt = 7
    """Attempts: the first, and six retries."""
    steps: PositiveInt = 8
    extra_steps: NonNegativeInt = 6
    floor: Similarity = 0.88
    floor_drop: Similarity = 0.03
    least_floor: Similarity = 0.72
    """Each retry has `extra_steps` more steps, and a floor that is lower by `floor_drop`."""
    hit_weight: NonNegativeFloat = 10
    similarity_weight: NonNegativeFloat = 0.5
    budget: PositiveInt = 28
    budget_drop: NonNegativeInt = 2
    least_budget: PositiveInt = 8
    """Words for a sentence, fewer by `budget_drop` at each step."""
    part_budget_drop: NonNegativeInt = 4
    least_part_budget: PositiveInt = 10
    """Words for each part of a split sentence."""


class SagaSettings(Section):
    max_rounds: PositiveInt = 5
    list_tokens: PositiveInt = 250
    remembered_turns: PositiveInt | None = None
    """The latest exchanges that the proposer is shown after its opening. None means all that fit."""
    temperature: NonNegativeFloat = 0.7
    """For rounds after the first, which is greedy."""


class EzScalarSettings(Section):
    critique_tokens: PositiveInt = 200
    vote_tokens: PositiveInt = 150
    referee_tokens: PositiveInt = 8


class PublishedSettings(Section):
    substitutions: dict[Part, dict[Words, Words]] = Field(default_factory=dict)
    """Hard words and their easy ones, by part of speech. They come before the built-in table's."""
    mrs: MrsSettings = MrsSettings()
    saga: SagaSettings = SagaSettings()
    ez_scalar: EzScalarSettings = EzScalarSettings()
