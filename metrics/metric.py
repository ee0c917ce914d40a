"""What every metric is: statistics for each row, which merge by adding, and scores of their sum."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..rules.levels import Level

Statistics = Sequence[float]


@dataclass(frozen=True, slots=True)
class Sample:
    original: str
    simplified: str
    references: tuple[str, ...] = ()
    target: Level | None = None
    source_level: Level | None = None


def means(totals: Statistics, rows: float) -> list[float]:
    return [total / rows for total in totals]


@dataclass(frozen=True, slots=True)
class Metric:
    signature: str
    """Everything that a score depends on besides the texts."""
    statistics: Callable[[Sequence[Sample]], Sequence[Statistics]]
    scores: Callable[[Statistics, float], Sequence[float]] = means
    """From summed statistics and the number of rows summed."""


def f_measure(matched: float, written: float, expected: float) -> float:
    return 2 * matched / (written + expected) if matched else 0.0
