"""The built-in classifier: regressions over word levels, frequencies and grammar. It needs no download."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from ...rules.levels import Level, Rating
from .features import Floats, Profile, profile
from .prose import read, windows

WEIGHTS = Path(__file__).with_name("weights.npz")

# Where each level begins on a head's own scale, between the values that score 0 and 5. A regression pulls
# its extremes inwards, so these are not the halves. Set on the development data of measure_levels.py.
PARAGRAPH_BOUNDS = (-0.3, 0.6, 1.9, 2.52, 3.25, 4.15, 5.0)
SENTENCE_BOUNDS = (-0.3, 0.75, 1.65, 2.5, 3.45, 4.3, 5.5)
DOCUMENT_BOUNDS = (-0.6, 0.6, 1.75, 2.56, 3.41, 4.34, 6.0)
_SCORES = (0.0, 0.5, 1.5, 2.5, 3.5, 4.5, 5.0)
# The most that the document head may move a score. Its training texts tie each level to a genre.
_DOCUMENT_REACH = 0.9


@dataclass(frozen=True, slots=True)
class Reading:
    """A whole text, measured."""

    sentences: int
    windows: tuple[Profile, ...]

    @classmethod
    def of(cls, text: str) -> Self:
        sentences = read(text)
        return cls(len(sentences), tuple(map(profile, windows(sentences))))


@dataclass(frozen=True)
class Basis:
    """The terms that the heads weigh: a constant, the measures, their nearness to landmarks, and patterns."""

    mean: Floats
    scale: Floats
    landmarks: Floats
    """The standardised measures of some training windows. Nearness to them makes the heads non-linear."""
    patterns: tuple[str, ...]

    def of_text(self, reading: Reading) -> Floats:
        """The mean over all windows, so that a document scores as its paragraphs do."""
        total: Floats = sum(
            (window.tokens * self.of_window(window) for window in reading.windows), np.zeros(1)
        )
        return total / sum(window.tokens for window in reading.windows)

    def of_window(self, window: Profile) -> Floats:
        standard = (window.measures - self.mean) / self.scale
        shares = np.zeros(len(self.patterns))
        for pattern in window.patterns.keys() & self._columns.keys():
            shares[self._columns[pattern]] = window.patterns[pattern]
        return np.concatenate([[1.0], standard, self.nearness(standard), shares])

    def nearness(self, standard: Floats) -> Floats:
        distances: Floats = self._norms - 2 * self.landmarks @ standard + standard @ standard
        return np.exp(-0.3 * distances / len(standard))

    @cached_property
    def _norms(self) -> Floats:
        return np.asarray((self.landmarks**2).sum(axis=1))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {pattern: column for column, pattern in enumerate(self.patterns)}


@dataclass(frozen=True)
class BuiltinClassifier:
    basis: Basis
    heads: Floats
    """Three rows of weights: for a paragraph, for a lone sentence and for a whole document."""

    @classmethod
    def load(cls, path: Path = WEIGHTS) -> Self:
        with np.load(path) as saved:
            landmarks = saved["landmarks"].astype(np.float64)
            basis = Basis(saved["mean"], saved["scale"], landmarks, tuple(saved["patterns"].tolist()))
            return cls(basis, saved["heads"])

    def save(self, path: Path) -> None:
        basis = self.basis
        np.savez_compressed(
            path,
            mean=basis.mean,
            scale=basis.scale,
            landmarks=basis.landmarks.astype(np.float16),
            patterns=basis.patterns,
            heads=self.heads,
        )

    @property
    def revision(self) -> str:
        scale = (PARAGRAPH_BOUNDS, SENTENCE_BOUNDS, DOCUMENT_BOUNDS)
        return hashlib.sha256(self.heads.tobytes() + repr(scale).encode()).hexdigest()[:40]

    def rate(self, texts: Sequence[str]) -> list[Rating]:
        return [self.rate_reading(Reading.of(text)) for text in texts]

    def rate_reading(self, reading: Reading) -> Rating:
        if not reading.windows:
            return Rating(Level.A1, 0.0)
        raw = self.heads @ self.basis.of_text(reading)
        paragraph, sentence, document = (
            np.interp(value, bounds, _SCORES)
            for value, bounds in zip(raw, (PARAGRAPH_BOUNDS, SENTENCE_BOUNDS, DOCUMENT_BOUNDS), strict=True)
        )
        # The graded documents set the scale for long texts. They also know best where A1 ends.
        tokens = sum(window.tokens for window in reading.windows)
        weight = max(np.interp(tokens, (200, 300), (0, 1)), np.interp(paragraph, (1.3, 1.5), (1, 0)))
        # Up to B1 a document is never harder than its paragraphs, so easy parts make an easy whole.
        most = np.interp(paragraph, (2.5, 2.8), (0, _DOCUMENT_REACH))
        passage = paragraph + weight * np.clip(document - paragraph, -_DOCUMENT_REACH, most)
        score = float(np.interp(reading.sentences, (1, 3), (sentence, passage)))
        return Rating(Level(int(score + 0.5)), score)
