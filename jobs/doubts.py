"""How much a part needs a person's eye. The review sheet and the report both sort by it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from ..rules.guards import FactChanges, changed_facts
from ..rules.outcomes import Status


class Risk(IntEnum):
    """A false statement does more harm than a hard one, so it comes first."""

    FACT_ADDED = 0
    FACT_LOST = 1
    FAILED = 2
    MISSED = 3
    SKIPPED = 4
    REWRITTEN = 5
    UNCHANGED = 6


_BY_STATUS = {
    "failed": Risk.FAILED,
    "rejected": Risk.FAILED,
    "nearest": Risk.MISSED,
    "skipped": Risk.SKIPPED,
    "already_simple": Risk.UNCHANGED,
    "mined": Risk.UNCHANGED,
}
_NOTES = {
    Risk.FACT_ADDED: "A name or number is not in the source",
    Risk.FACT_LOST: "A name or number of the source is missing",
    Risk.FAILED: "No sound rewrite",
    Risk.MISSED: "Missed the level",
    Risk.SKIPPED: "Not rewritten",
}


@dataclass(frozen=True, slots=True)
class Doubt:
    risk: Risk
    meaning: float
    changes: FactChanges

    @property
    def note(self) -> str | None:
        return _NOTES.get(self.risk)

    @property
    def order(self) -> tuple[int, float]:
        return self.risk, self.meaning


def doubt_of(part: Mapping[str, Any]) -> Doubt:
    rewritten = part["status"] in (Status.ON_TARGET, Status.NEAREST)
    changes = changed_facts(part["original"], part["simplified"]) if rewritten else FactChanges((), ())
    risk = _BY_STATUS.get(part["status"], Risk.REWRITTEN)
    if changes.added or changes.lost:
        risk = Risk.FACT_ADDED if changes.added else Risk.FACT_LOST
    return Doubt(risk, 1.0 if part.get("meaning") is None else part["meaning"], changes)
