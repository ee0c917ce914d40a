"""One pass over a run's narrow columns, in memory that does not grow with the run."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from ...corpus.store import Run, Shard
from .sample import Sampler

Key = TypeVar("Key", bound=Hashable)

BINS = 20
_TOKENS = ("prompt_tokens", "completion_tokens")


class Kind(NamedTuple):
    """What rows are counted by. A column that a command does not store is None."""

    status: str
    reason: str | None
    target_cefr: str | None
    source_cefr: str | None
    output_cefr: str | None
    rounds: int | None
    meaning: int | None
    risk: int | None
    """These two are the scores' bins."""


@dataclass(slots=True)
class Counts:
    kinds: Counter[Kind] = field(default_factory=Counter)
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def by(self, key: Callable[[Kind], Key | None], *statuses: str) -> Counter[Key]:
        """Rows of those statuses, or of any, that have a key."""
        counted: Counter[Key] = Counter()
        for kind, rows in self.kinds.items():
            if (not statuses or kind.status in statuses) and (found := key(kind)) is not None:
                counted[found] += rows
        return counted


def count_run(run: Run, shards: Sequence[Shard], sampler: Sampler) -> Counts:
    wanted = (*Kind._fields, *_TOKENS)
    stored = [name for name in run.table(shards[0]).column_names if name in wanted]
    kinds: Counter[tuple[object, ...]] = Counter()
    tokens = dict.fromkeys(_TOKENS, 0)
    for shard, table in zip(shards, run.tables(stored, shards), strict=True):
        columns = dict.fromkeys(wanted, [None] * table.num_rows) | table.to_pydict()
        sampler.offer(shard, columns["status"], columns["risk"], columns["meaning"])
        columns |= {name: [_bin(score) for score in columns[name]] for name in ("meaning", "risk")}
        kinds.update(zip(*(columns[name] for name in Kind._fields), strict=True))
        for name in _TOKENS:
            tokens[name] += sum(filter(None, columns[name]))
    return Counts(Counter({Kind._make(kind): rows for kind, rows in kinds.items()}), **tokens)


def _bin(score: float | None) -> int | None:
    return None if score is None else max(0, min(BINS - 1, int(score * BINS)))
