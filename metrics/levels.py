"""The TSAR 2025 level scores. Levels are whole numbers, from 0 (A1) to 5 (C2)."""

from collections import Counter
from collections.abc import Mapping, Sequence

Confusion = Mapping[tuple[int, int], float]
"""How often each (predicted, gold) pair occurs. These counts merge by adding."""


def weighted_f1(predicted: Sequence[int], gold: Sequence[int]) -> float:
    """Each level's F1, weighted by its share of the gold labels."""
    return weighted_f1_of(_confusion(predicted, gold))


def rmse(predicted: Sequence[int], gold: Sequence[int]) -> float:
    return rmse_of(_confusion(predicted, gold))


def adjacent_accuracy(predicted: Sequence[int], gold: Sequence[int]) -> float:
    """The share of predictions within one level of the gold label."""
    return adjacent_accuracy_of(_confusion(predicted, gold))


def weighted_f1_of(confusion: Confusion) -> float:
    weighted = 0.0
    for level in {gold for (_, gold), count in confusion.items() if count}:
        support = sum(count for (_, gold), count in confusion.items() if gold == level)
        guesses = sum(count for (predicted, _), count in confusion.items() if predicted == level)
        weighted += support * 2 * confusion.get((level, level), 0) / (support + guesses)
    return weighted / sum(confusion.values())


def rmse_of(confusion: Confusion) -> float:
    squared = sum(count * (predicted - gold) ** 2 for (predicted, gold), count in confusion.items())
    return float((squared / sum(confusion.values())) ** 0.5)


def adjacent_accuracy_of(confusion: Confusion) -> float:
    near = sum(count for (predicted, gold), count in confusion.items() if abs(predicted - gold) <= 1)
    return near / sum(confusion.values())


def _confusion(predicted: Sequence[int], gold: Sequence[int]) -> Confusion:
    if not len(gold):
        raise ValueError("there are no labels to score")
    return Counter(zip(map(int, predicted), map(int, gold), strict=True))
