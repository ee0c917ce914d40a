"""The work of the classifier, the checker and the meaning scorer, a batch at a time."""

from ..models.cefr import load_classifier
from ..models.checker import Checker
from ..models.meaning import MeaningScorer
from ..models.settings import ClassifierSettings, MeaningSettings
from ..rules.blocks import Check
from ..rules.levels import Rating


class Scorers:
    def __init__(self, classifier: ClassifierSettings, meaning: MeaningSettings, device: str) -> None:
        self._classifier = load_classifier(classifier, device)
        self._meaning = MeaningScorer(meaning, device)
        self._checker = Checker(meaning.entailment, device)

    def level(self, batch: list[tuple[str]]) -> list[Rating]:
        return self._classifier.rate([text for (text,) in batch])

    def meaning(self, batch: list[tuple[str, str]]) -> list[float]:
        return self._meaning.score(batch)

    def check(self, batch: list[tuple[str, str]]) -> list[Check]:
        return self._checker.check(batch)
