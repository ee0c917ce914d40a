"""The built-in classifier: a small model over word levels, frequencies and grammar."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...rules.levels import Level, Rating
from .features import measures
from .prose import read, windows

WEIGHTS = Path(__file__).with_name("weights.npz")


class BuiltinClassifier:
    def __init__(self) -> None:
        self._weights = dict(np.load(WEIGHTS))
        self.revision = hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:40]

    def rate(self, texts: Sequence[str]) -> list[Rating]:
        return [self._rate(text) for text in texts]

    def _rate(self, text: str) -> Rating:
        cut = windows(read(text))
        if not cut:
            return Rating(Level.A1, 0.0)
        raw = np.array([measures(window) for window in cut]) @ self._weights["linear"] + self._weights["bias"]
        mean = np.average(raw, weights=[sum(map(len, window)) for window in cut])
        score = float(np.interp(mean, self._weights["knots"], [0, 0.5, 1.5, 2.5, 3.5, 4.5, 5]))
        return Rating(Level(int(score + 0.5)), score)
