"""The classifier and meaning pool's work, a batch at a time."""

from functools import cached_property
from typing import TYPE_CHECKING

from ..models.cefr import load_classifier
from ..models.meaning import MeaningScorer
from ..models.settings import ClassifierSettings, MeaningSettings
from ..rules.blocks import Check
from ..rules.levels import Rating

if TYPE_CHECKING:
    from ..models.entailment import EntailmentScorer


class Scorers:
    def __init__(self, classifier: ClassifierSettings, meaning: MeaningSettings, device: str) -> None:
        self._classifier = load_classifier(classifier, device)
        self._meaning = MeaningScorer(meaning, device)
        self._entailment_model, self._device = meaning.entailment, device

    def level(self, batch: list[tuple[str]]) -> list[Rating]:
        return self._classifier.rate([text for (text,) in batch])

    def meaning(self, batch: list[tuple[str, str]]) -> list[float]:
        return self._meaning.score(batch)

    def check(self, batch: list[tuple[str, str]]) -> list[Check]:
        return self._entailment.check(batch)

    @cached_property
    def _entailment(self) -> "EntailmentScorer":
        """It needs torch, whose seconds of loading now overlap the first drafts, or are never spent."""
        from ..models.entailment import EntailmentScorer

        return EntailmentScorer(self._entailment_model, self._device)
