"""A metric's running totals, from which come its scores, their intervals and their breakdown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .metric import Metric, Sample

RESAMPLES = 1000
Sums = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Score:
    score: float
    rows: int
    interval: tuple[float, float] | None = None
    """The middle 95% of the bootstrap's scores."""


class Totals:
    """Memory does not grow with the rows: in this Poisson bootstrap each row draws its own weights once."""

    def __init__(self, metric: Metric, seed: int) -> None:
        self._metric = metric
        self._random = np.random.default_rng(seed)
        # Each sum starts with its number of rows.
        self._by_gap: dict[int | None, Sums] = {}
        self._resampled: Sums = np.zeros((RESAMPLES, 1))

    def add(self, samples: Sequence[Sample]) -> None:
        if not samples:
            return
        rows = np.array([[1, *row] for row in self._metric.statistics(samples)], dtype=np.float64)
        self._resampled = self._resampled + self._random.poisson(size=(len(rows), RESAMPLES)).T @ rows
        for sample, row in zip(samples, rows, strict=True):
            gap = _gap(sample)
            self._by_gap[gap] = self._by_gap.get(gap, 0) + row

    def overall(self) -> list[Score]:
        total = np.sum(list(self._by_gap.values()), axis=0)
        resampled = [self._scores(sums) for sums in self._resampled if sums[0]]
        lows, highs = np.percentile(resampled, [2.5, 97.5], axis=0).tolist()
        return [
            Score(score, int(total[0]), (low, high))
            for score, low, high in zip(self._scores(total), lows, highs, strict=True)
        ]

    def by_gap(self) -> dict[int, list[Score]]:
        """By how many levels the source is above its target. Rows whose gap is unknown are in no group."""
        known = {gap: sums for gap, sums in self._by_gap.items() if gap is not None}
        return {
            gap: [Score(score, int(known[gap][0])) for score in self._scores(known[gap])]
            for gap in sorted(known)
        }

    def _scores(self, sums: Sums) -> Sequence[float]:
        rows, *totals = sums.tolist()
        return self._metric.scores(totals, rows)


def _gap(sample: Sample) -> int | None:
    if sample.target is None or sample.source_level is None:
        return None
    return max(sample.source_level - sample.target, 0)
