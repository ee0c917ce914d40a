"""Classifiers that give a text its CEFR level."""

from collections.abc import Sequence
from typing import Protocol

from ...rules.errors import UsageError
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
        raise UsageError("Only the built-in classifier is available; leave classifier.models empty.")
    from .builtin import BuiltinClassifier

    return BuiltinClassifier.load()
