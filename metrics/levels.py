"""The TSAR 2025 level scores. Levels are whole numbers, from 0 (A1) to 5 (C2)."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product

from ..rules.levels import Level
from .metric import Metric, Sample, Statistics

Confusion = Mapping[tuple[int, int], float]
"""How often each (predicted, gold) pair occurs. These counts merge by adding."""

_CELLS = tuple(product(Level, Level))


def level_match(classify: Callable[[Sequence[str]], Sequence[Level]], signature: str) -> Metric:
    """RMSE, weighted F1 and adjacent accuracy of the outputs' levels against their targets."""

    def statistics(samples: Sequence[Sample]) -> list[Statistics]:
        levels = classify([sample.simplified for sample in samples])
        pairs = zip(levels, (sample.target for sample in samples), strict=True)
        return [[cell == pair for cell in _CELLS] for pair in pairs]

    def scores(totals: Statistics, rows: float) -> list[float]:
        confusion: Confusion = {cell: count for cell, count in zip(_CELLS, totals, strict=True) if count}
        return [_rmse(confusion), _weighted_f1(confusion), _adjacent_accuracy(confusion)]

    return Metric(signature, statistics, scores)


def weighted_f1(predicted: Sequence[int], gold: Sequence[int]) -> float:
    """Each level's F1, weighted by its share of the gold labels."""
    return _weighted_f1(_confusion(predicted, gold))


def rmse(predicted: Sequence[int], gold: Sequence[int]) -> float:
    return _rmse(_confusion(predicted, gold))


def adjacent_accuracy(predicted: Sequence[int], gold: Sequence[int]) -> float:
    """The share of predictions within one level of the gold label."""
    return _adjacent_accuracy(_confusion(predicted, gold))


def _weighted_f1(confusion: Confusion) -> float:
    weighted = 0.0
    for level in {gold for (_, gold), count in confusion.items() if count}:
        support = sum(count for (_, gold), count in confusion.items() if gold == level)
        guesses = sum(count for (predicted, _), count in confusion.items() if predicted == level)
        weighted += support * 2 * confusion.get((level, level), 0) / (support + guesses)
    return weighted / sum(confusion.values())


def _rmse(confusion: Confusion) -> float:
    squared = sum(count * (predicted - gold) ** 2 for (predicted, gold), count in confusion.items())
    return float((squared / sum(confusion.values())) ** 0.5)


def _adjacent_accuracy(confusion: Confusion) -> float:
    near = sum(count for (predicted, gold), count in confusion.items() if abs(predicted - gold) <= 1)
    return near / sum(confusion.values())


def _confusion(predicted: Sequence[int], gold: Sequence[int]) -> Confusion:
    if not len(gold):
        raise ValueError("there are no labels to score")
    return Counter(zip(map(int, predicted), map(int, gold), strict=True))
