"""From several classifiers' probabilities to one rating."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...rules.levels import Level, Rating

Probabilities = NDArray[np.float64]
"""A row for each classifier, and a column for each level."""

# Just under a half, so that a score always rounds to its level.
_REACH = 0.49


def official(probabilities: Probabilities) -> Level:
    """TSAR 2025: the most confident classifier decides, and the first of them on a tie."""
    return Level(int(probabilities[probabilities.max(axis=1).argmax()].argmax()))


def majority(probabilities: Probabilities) -> Level:
    """Huynh and Cao: most votes, then their summed confidence, then the highest, then the lower level."""
    votes: dict[int, list[float]] = {}
    for row in probabilities:
        votes.setdefault(int(row.argmax()), []).append(float(row.max()))
    return Level(max(votes, key=lambda at: (len(votes[at]), math.fsum(votes[at]), max(votes[at]), -at)))


RULES: dict[str, Callable[[Probabilities], Level]] = {"official": official, "majority": majority}


def combine(probabilities: Probabilities, rule: str) -> Rating:
    """The score is the mean expected level, drawn in to lie within the level that the rule chose."""
    level = RULES[rule](probabilities)
    expected = float(probabilities.mean(axis=0) @ np.arange(len(Level)))
    score = level + _REACH * math.tanh((expected - level) / _REACH)
    return Rating(level, min(max(score, 0.0), float(Level.C2)))
