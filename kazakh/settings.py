"""Settings of `pairs` and `morphology`. docs/kazakh.md says how each default was chosen."""

from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from ..rules.section import Section


class WordSettings(Section):
    stems: tuple[str, ...] = ()
    """Files of stems to add to the learned ones: one a line, or a Hunspell .dic."""
    learn_from: PositiveInt = 300_000
    """Stems are learned from this many of the most frequent word types."""
    alpha: NonNegativeFloat = 1.0
    """A word's score is its suffixes less `alpha` times the natural log of its count."""
    unknown_penalty: NonNegativeFloat = 5.0
    """Stands for the suffixes of a word whose stem nothing else attests."""
    attested_count: PositiveInt = 3
    """A word that occurs this often attests its own stem."""
    common_coverage: float = Field(default=0.5, gt=0, le=1)
    """The common words are the lowest-scoring ones that together make up this share of the running text."""
    common_score: float = -2.0
    """Nor may one score above this, or a small corpus would call any word that it repeats common."""


class MiningSettings(Section):
    token_limit: NonNegativeInt = 15
    conjunction_limit: PositiveInt = 2
    """A complex sentence has more tokens than the first limit, or as many conjunctions as the second."""
    common_limit: PositiveFloat = 0.7
    """And its share of common words is under this one."""
    shortest: PositiveInt = 7
    longest: PositiveInt = 120
    """Tokens. Anything shorter has nothing to simplify, and anything longer is a list or a table."""
    near_duplicate: float = Field(default=0.6, ge=0.5, le=1)
    """The Jaccard similarity of two sentences' word pairs, numbers aside, at which the later is dropped."""
    shard_rows: PositiveInt = 20_000
    """Input rows in a shard of the counting pass."""
    group_shards: PositiveInt = 16
    """Counted shards that one worker mines at a time."""
    partition_sentences: PositiveInt = 200_000
    """Sentences for each hash partition, which bounds the memory of finding duplicates."""


class FilterSettings(Section):
    meaning_model: str = "sentence-transformers/LaBSE"
    min_meaning: float = Field(default=0.6, ge=0, le=1)
    min_length: NonNegativeFloat = 0.5
    max_length: PositiveFloat = 1.5
    """These two bound the output's characters as a share of the source's."""
    max_lost_ending: float = Field(default=0.2, ge=0, le=1)
    """The share of the source, at its end, that may have left no trace in the output."""
    min_gain: float = 0.03
    """How much simpler the output must be: the log of how many times lighter its sentences are."""


class SplitSettings(Section):
    validation: float = Field(default=0.05, ge=0, lt=1)
    test: float = Field(default=0.05, ge=0, lt=1)

    @model_validator(mode="after")
    def _leave_some_to_train(self) -> Self:
        if self.validation + self.test >= 1:
            raise ValueError("validation and test together must be under 1")
        return self


class KazakhSettings(Section):
    model: str | None = None
    """The language model that `pairs` uses when none is named. A preset sets it if it has one for Kazakh."""
    instructions: Literal["kk", "en"] = "kk"
    max_rounds: PositiveInt = 3
    temperature: NonNegativeFloat = 0.7
    """For retries. The first round is greedy."""
    shard_rows: PositiveInt = 500
    """Mined sentences in a shard of the writing pass."""
    max_pairs: PositiveInt | None = None
    exclude: tuple[str, ...] = ()
    words: WordSettings = WordSettings()
    mining: MiningSettings = MiningSettings()
    filters: FilterSettings = FilterSettings()
    splits: SplitSettings = SplitSettings()
