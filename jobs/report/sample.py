"""The rows that the page shows: some of each status at random, and the least faithful."""

import heapq
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...corpus.parts import parts_of
from ...corpus.store import Run, Shard
from ...rules.outcomes import Status
from ..doubts import Doubt, doubt_of
from .marks import Span, marked

_PER_STATUS = 40
_MOST_ENTRIES = 280
_LEAST_FAITHFUL = "least faithful"
_SHOWN = ("source_file", "source_row", "id", "target_cefr", "source_cefr", "output_cefr", "status", "reason")
_LABEL_CHARACTERS = 80


@dataclass(frozen=True, slots=True)
class Entry:
    about: Mapping[str, Any]
    doubt: Doubt
    original: list[Span]
    simplified: list[Span]


class Sampler:
    def __init__(self) -> None:
        self._random = random.Random(0).random
        self._shards: list[Shard] = []
        self._heaps: defaultdict[str, list[tuple[float, int, int]]] = defaultdict(list)

    def offer(self, shard: Shard, statuses: Sequence[Any], meanings: Sequence[float | None]) -> None:
        self._shards.append(shard)
        for row, (status, meaning) in enumerate(zip(statuses, meanings, strict=True)):
            self._keep(self._heaps[status], self._random(), row)
            if meaning is not None and status != Status.ALREADY_SIMPLE:
                self._keep(self._heaps[_LEAST_FAITHFUL], -meaning, row)

    def _keep(self, heap: list[tuple[float, int, int]], priority: float, row: int) -> None:
        if len(heap) < _PER_STATUS:
            heapq.heappush(heap, (priority, len(self._shards) - 1, row))
        elif priority > heap[0][0]:
            heapq.heapreplace(heap, (priority, len(self._shards) - 1, row))

    def entries(self, run: Run) -> list[Entry]:
        """The doubtful first."""
        chosen: defaultdict[int, list[int]] = defaultdict(list)
        for shard, row in sorted({(shard, row) for heap in self._heaps.values() for _, shard, row in heap}):
            chosen[shard].append(row)
        parts_each = _MOST_ENTRIES // max(1, sum(map(len, chosen.values())))
        tables = run.tables(None, [self._shards[number] for number in chosen])
        entries = [
            _entry(part)
            for table, rows in zip(tables, chosen.values(), strict=True)
            for row in rows
            for part in _worst_parts(table.slice(row, 1).to_pylist()[0], parts_each)
        ]
        return sorted(entries, key=lambda entry: entry.doubt.order)


def _worst_parts(row: dict[str, Any], most: int) -> list[dict[str, Any]]:
    if not row.get("parts"):
        return [row]
    of_the_row = {"parts": len(row["parts"]), "hard_words": row["hard_words"]}
    return heapq.nsmallest(
        most,
        (part | of_the_row for part in parts_of(row)),
        key=lambda part: (part["reason"] is None, part["meaning"] or 1.0),
    )


def _entry(part: Mapping[str, Any]) -> Entry:
    doubt = doubt_of(part)
    about = {name: str(part.get(name) or "")[:_LABEL_CHARACTERS] for name in (*_SHOWN, "part", "parts")}
    facts = (*doubt.changes.lost, *doubt.changes.added)
    texts = marked(part["original"] or "", part.get("simplified"), part.get("hard_words") or (), facts)
    return Entry(about | {"meaning": part.get("meaning")}, doubt, *texts)
