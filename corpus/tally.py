"""Counts over results, which add up across shards."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

import pyarrow as pa

from ..rules.outcomes import Status
from .store import Run

_COLUMNS = ("status", "reason", "rounds", "prompt_tokens", "completion_tokens")


@dataclass(frozen=True, slots=True)
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    delivered_by_round: Counter[int] = field(default_factory=Counter)
    """`on_target` rows, by the number of rounds they took."""
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @classmethod
    def of(cls, table: pa.Table) -> Self:
        statuses, reasons, rounds, prompts, completions = (table[name].to_pylist() for name in _COLUMNS)
        return cls(
            Counter(statuses),
            Counter(filter(None, reasons)),
            Counter(
                taken for status, taken in zip(statuses, rounds, strict=True) if status == Status.ON_TARGET
            ),
            sum(prompts),
            sum(completions),
        )

    @property
    def rows(self) -> int:
        return self.statuses.total()

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.statuses + other.statuses,
            self.reasons + other.reasons,
            self.delivered_by_round + other.delivered_by_round,
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
        )

    def as_dict(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "statuses": {status.value: self.statuses[status] for status in Status},
            "reasons": dict(sorted(self.reasons.items(), key=lambda item: (-item[1], item[0]))),
            "delivered_by_round": {
                str(taken): rows for taken, rows in sorted(self.delivered_by_round.items())
            },
            "prompt_tokens": self.prompt_tokens,
            "completion_tokens": self.completion_tokens,
        }


def tally_run(run: Run) -> Tally:
    return sum(map(Tally.of, run.tables(_COLUMNS)), Tally())
