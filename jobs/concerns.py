"""How much a part needs a person's eye. The review sheet and the report both sort by it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..rules.guards import FactChanges, changed_facts
from ..rules.outcomes import Status

# Only what is delivered can mislead a reader, so it comes first.
_RANKS = {"failed": 1, "rejected": 1, "skipped": 2, "already_simple": 3, "mined": 3}
_NOTES = {
    "failed": "No sound rewrite",
    "rejected": "No sound rewrite",
    "nearest": "Missed the level",
    "skipped": "Not rewritten",
}


@dataclass(frozen=True, slots=True)
class Concern:
    order: tuple[float, ...]
    note: str | None
    changes: FactChanges


def urgency(part: Mapping[str, Any]) -> tuple[float, ...]:
    """Lowest first. Meaning orders the parts that have no risk."""
    return _RANKS.get(part["status"], 0), -(part.get("risk") or 0), part.get("meaning") or 1


def concern_of(part: Mapping[str, Any]) -> Concern:
    rewritten = part["status"] in (Status.ON_TARGET, Status.NEAREST)
    changes = changed_facts(part["original"], part["simplified"]) if rewritten else FactChanges((), ())
    note = _NOTES.get(part["status"])
    if changes.added:
        note = "A name or number is not in the source"
    elif changes.lost:
        note = "A name or number of the source is missing"
    rank, risk, meaning = urgency(part)
    return Concern((rank, risk, not changes.added, not changes.lost, meaning), note, changes)
