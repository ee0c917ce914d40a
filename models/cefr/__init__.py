"""Classifiers that give a text its CEFR level."""

from collections.abc import Sequence
from typing import Protocol

from ...rules.levels import Rating
from ..settings import ClassifierSettings


class Classifier(Protocol):
    @property
    def revision(self) -> str:
        """Changes whenever the weights do."""

    def rate(self, texts: Sequence[str]) -> list[Rating]:
        """One rating for each text, of any length, that does not depend on the other texts."""


def load_classifier(settings: ClassifierSettings, device: str = "cpu") -> Classifier:
    if settings.models:
        from .ensemble import Ensemble

        return Ensemble.load(settings, device)
    from .builtin import BuiltinClassifier

    return BuiltinClassifier.load()
