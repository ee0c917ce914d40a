"""Counts over results, which add up across shards."""

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

import pyarrow as pa

from ..rules.outcomes import Status
from .store import Run, Shard

_COLUMNS = ("status", "reason", "rounds", "prompt_tokens", "completion_tokens")
_DELIVERED = (Status.ON_TARGET, "kept")


@dataclass(frozen=True, slots=True)
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    delivered_by_round: Counter[int] = field(default_factory=Counter)
    """Rows on target, or pairs kept, by the number of rounds they took."""
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @classmethod
    def of(cls, table: pa.Table) -> Self:
        """A column that a command does not write counts as empty."""
        columns: list[list[Any]] = [
            table[name].to_pylist() if name in table.column_names else [] for name in _COLUMNS
        ]
        statuses, reasons, rounds, prompts, completions = columns
        return cls(
            Counter(statuses),
            Counter(filter(None, reasons)),
            Counter(taken for status, taken in zip(statuses, rounds, strict=False) if status in _DELIVERED),
            sum(prompts),
            sum(completions),
        )

    @property
    def rows(self) -> int:
        return self.statuses.total()

    def __add__(self, other: "Tally") -> "Tally":
        return self._combined(operator.add, other)

    def __sub__(self, other: "Tally") -> "Tally":
        return self._combined(operator.sub, other)

    def _combined(self, combine: Callable[[Any, Any], Any], other: "Tally") -> "Tally":
        return Tally(*(combine(getattr(self, each.name), getattr(other, each.name)) for each in fields(self)))

    def as_dict(self) -> dict[str, Any]:
        known = [status.value for status in Status]
        names = known if self.statuses.keys() <= set(known) else sorted(self.statuses)
        return {
            "rows": self.rows,
            "statuses": {name: self.statuses[name] for name in names},
            "reasons": dict(sorted(self.reasons.items(), key=lambda item: (-item[1], item[0]))),
            "delivered_by_round": {
                str(taken): rows for taken, rows in sorted(self.delivered_by_round.items())
            },
            "prompt_tokens": self.prompt_tokens,
            "completion_tokens": self.completion_tokens,
        }


def tally_shards(run: Run, shards: Sequence[Shard]) -> Tally:
    return sum(map(Tally.of, run.tables(_COLUMNS, shards)), Tally())


def tally_run(run: Run) -> Tally:
    return tally_shards(run, run.committed())
