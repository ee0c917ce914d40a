"""One paragraph on its way to one level, and what is written for it."""

from dataclasses import dataclass, field

from ..models.engines.interface import Reply, Request
from ..rules.blocks import Doubt, worst
from ..rules.levels import Level, Rating
from ..rules.outcomes import Fault, Reason
from ..rules.words import Vocabulary
from .settings import MethodSettings
from .tools import Role


@dataclass(frozen=True, slots=True)
class Call:
    role: Role
    round: int
    request: Request
    reply: Reply


@dataclass(frozen=True, slots=True)
class Draft:
    """A rewrite that passed every guard."""

    text: str
    round: int
    rating: Rating
    meaning: float
    vocabulary: Vocabulary
    miss: Reason | None
    """Why it is not on target, if it is not."""
    risk: float = 0.0
    doubts: tuple[Doubt, ...] = ()

    @property
    def doubt(self) -> str | None:
        """What a reviewer should look at first."""
        return doubt.fault.detail if (doubt := worst(self.doubts)) else None


@dataclass(frozen=True, slots=True)
class Rejection:
    """A rewrite that is never delivered."""

    text: str
    round: int
    fault: Fault
    risk: float = 1.0
    doubts: tuple[Doubt, ...] = ()
    """Empty if an exact guard stopped the rewrite before the checker read it."""

    @property
    def doubt(self) -> str | None:
        return self.fault.detail or None


Verdict = Draft | Rejection


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    target: Level
    rating: Rating
    vocabulary: Vocabulary
    keep: tuple[str, ...]
    """Terms and markup in `text` that a rewrite must hold too."""
    max_rounds: int | None
    """The row's or the run's limit; None leaves it to the method."""
    settings: MethodSettings
    calls: list[Call] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    notes: list[tuple[int, dict[str, object]]] = field(default_factory=list)
    """For the trace: a method's own steps, each under its round."""
