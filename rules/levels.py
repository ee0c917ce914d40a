"""CEFR levels, and what a classifier says of a text."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self


class Level(IntEnum):
    A1 = 0
    A2 = 1
    B1 = 2
    B2 = 3
    C1 = 4
    C2 = 5

    @classmethod
    def parse(cls, name: str) -> Self:
        try:
            return cls[name.strip().upper()]
        except KeyError:
            raise ValueError(
                f"{name!r} is not a CEFR level; use one of {', '.join(cls.__members__)}"
            ) from None


@dataclass(frozen=True, slots=True)
class Rating:
    level: Level
    score: float
    """Continuous, from 0 (A1) to 5 (C2), so that two texts of one level can be ranked."""
