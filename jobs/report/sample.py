"""The rows that the page shows: some of each status at random, and the riskiest."""

import heapq
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...corpus.parts import parts_of
from ...corpus.store import Run, Shard
from ...rules.outcomes import Status
from ..concerns import Concern, concern_of, urgency
from .marks import Span, marked

_PER_STATUS = 40
_MOST_ENTRIES = 280
_RISKIEST = "riskiest"
_SHOWN = ("source_file", "source_row", "id", "target_cefr", "source_cefr", "output_cefr", "status", "reason")
_LABEL_CHARACTERS = 80
_DOUBT_CHARACTERS = 400


@dataclass(frozen=True, slots=True)
class Entry:
    about: Mapping[str, Any]
    concern: Concern
    original: list[Span]
    simplified: list[Span]


class Sampler:
    def __init__(self) -> None:
        self._random = random.Random(0).random
        self._shards: list[Shard] = []
        self._heaps: defaultdict[str, list[tuple[float, int, int]]] = defaultdict(list)

    def offer(
        self, shard: Shard, statuses: Sequence[Any], risks: Sequence[Any], meanings: Sequence[Any]
    ) -> None:
        self._shards.append(shard)
        for row, (status, risk, meaning) in enumerate(zip(statuses, risks, meanings, strict=True)):
            self._keep(self._heaps[status], self._random(), row)
            if meaning is not None and status != Status.ALREADY_SIMPLE:
                self._keep(self._heaps[_RISKIEST], -meaning if risk is None else risk, row)

    def _keep(self, heap: list[tuple[float, int, int]], priority: float, row: int) -> None:
        if len(heap) < _PER_STATUS:
            heapq.heappush(heap, (priority, len(self._shards) - 1, row))
        elif priority > heap[0][0]:
            heapq.heapreplace(heap, (priority, len(self._shards) - 1, row))

    def entries(self, run: Run) -> list[Entry]:
        """The riskiest first."""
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
        return sorted(entries, key=lambda entry: entry.concern.order)


def _worst_parts(row: dict[str, Any], most: int) -> list[dict[str, Any]]:
    """The riskiest, and one that shows why the row fell short."""
    if not row.get("parts"):
        return [row]
    of_the_row = {"parts": len(row["parts"]), "hard_words": row["hard_words"]}
    parts = sorted((part | of_the_row for part in parts_of(row)), key=urgency)
    missed = next((part for part in parts if part["reason"]), None)
    return sorted(parts, key=lambda part: part is not missed)[: max(2, most)]


def _entry(part: Mapping[str, Any]) -> Entry:
    concern = concern_of(part)
    about = {name: str(part.get(name) or "")[:_LABEL_CHARACTERS] for name in (*_SHOWN, "part", "parts")}
    about["doubt"] = (part.get("doubt") or "")[:_DOUBT_CHARACTERS]
    facts = (*concern.changes.lost, *concern.changes.added)
    rewrite = part.get("simplified") or part.get("rejected_text")
    texts = marked(part["original"] or "", rewrite, part.get("hard_words") or (), facts)
    return Entry(about | {name: part.get(name) for name in ("risk", "meaning")}, concern, *texts)
