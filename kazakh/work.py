"""What the pools and the shard runners do for `pairs`."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from ..corpus.records import Record
from ..rules.outcomes import Reason
from .judge import Judge
from .mining.counts import Scan, counts_table, scan
from .mining.mine import Counts, Mine
from .mining.words import scored_table
from .pairs import Pair, pairs_table
from .repair import repair
from .text import tokens_of
from .verdict.filters import Check, Flaw, check_pair

# Words. The rules compare every word with every other, and the meaning model reads sentences.
_LONGEST_SOURCE = 250


class KazakhLexical:
    """The CPU pool's work."""

    def __init__(self, mine: Mine) -> None:
        self._mine = mine
        self._settings = mine.settings

    def scan(self, batch: list[tuple[str]]) -> list[Scan]:
        return [scan(text, self._settings.mining) for (text,) in batch]

    def score(self, counts: list[tuple[str, int]]) -> pa.Table:
        return scored_table(counts, self._mine.stems, self._settings.words)

    def step(self, call: tuple[Any, ...]) -> Counts:
        """One of the mine's steps, unless it is done: its name, its number and its other arguments."""
        name, number, *arguments = call
        mark = f"done/{name}-{number}"
        if (counts := self._mine.counts(mark)) is None:
            counts = getattr(self._mine, name)(number, *arguments)
            self._mine.record(mark, counts)
        return counts

    def check(self, batch: list[tuple[str, str]]) -> list[Check]:
        return [check_pair(*pair, self._mine.lexicon, self._settings.filters) for pair in batch]


class KazakhScorer:
    def __init__(self, model: str, device: str) -> None:
        from ..models.encoder import load_encoder

        self._encoder = load_encoder(model, device, "kazakh.filters.meaning_model")

    def meaning(self, batch: list[tuple[str, str]]) -> list[float]:
        vectors = self._encoder.embed([text for pair in batch for text in pair])
        return [min(float(cosine), 1.0) for cosine in (vectors[0::2] * vectors[1::2]).sum(axis=1)]


class Counting:
    """The first pass, over the input's rows."""

    def __init__(self, scan: Callable[[str], Awaitable[Scan]]) -> None:
        self._scan = scan

    async def process(self, record: Record) -> list[tuple[Record, Scan]]:
        return [(record, Scan() if record.unusable or not record.text else await self._scan(record.text))]

    def table(self, rows: Sequence[tuple[Record, Scan]]) -> pa.Table:
        return counts_table(rows)

    def trace(self, rows: Sequence[object]) -> bytes:
        return b""


class _Pairing:
    def table(self, rows: Sequence[tuple[Record, Pair]]) -> pa.Table:
        return pairs_table(rows)

    def trace(self, rows: Sequence[object]) -> bytes:
        return b""


class Checking(_Pairing):
    """The second pass of `check`, over rows that bring their own rewrite."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    async def process(self, record: Record) -> list[tuple[Record, Pair]]:
        source = {"source_file": record.source_file, "source_row": record.source_row, "extra": record.extra}
        return [(replace(record, extra=json.dumps(source | {"sentence": 1})), await self._pair(record))]

    async def _pair(self, record: Record) -> Pair:
        if record.unusable or not record.text:
            return Pair(record.rewrite, flaws=(record.unusable or Reason.EMPTY_TEXT,))
        sentence = " ".join(repair(record.text).split())
        if len(tokens_of(sentence)) > _LONGEST_SOURCE:
            return Pair(record.rewrite, flaws=(Flaw.SOURCE_TOO_LONG,))
        pair = await self._judge(sentence, record.rewrite or "")
        return pair if pair.kept else replace(pair, text=record.rewrite)


class Writing(_Pairing):
    """The second pass, over the mined sentences. Once `wanted` are kept, the rest are stored as mined."""

    def __init__(self, write: Callable[[str], Awaitable[Pair]] | None, wanted: int | None = None) -> None:
        self._write = write
        self._wanted = wanted
        self._begun = 0
        self._turn = asyncio.Lock()
        self._settled = asyncio.Event()

    async def process(self, record: Record) -> list[tuple[Record, Pair]]:
        if record.unusable or not record.text:
            return [(record, Pair(flaws=(Flaw.CRASHED,)))]
        if self._write is None or not await self._admit():
            return [(record, Pair())]
        try:
            pair = await self._write(record.text)
        finally:
            self._begun -= 1
            self._settled.set()
        if pair.kept and self._wanted is not None:
            self._wanted -= 1
        return [(record, pair)]

    async def _admit(self) -> bool:
        """In order, and only while the pair could be needed, so no model time is spent past the count."""
        if self._wanted is not None:
            async with self._turn:
                while 0 < self._wanted <= self._begun:
                    self._settled.clear()
                    await self._settled.wait()
                if self._wanted <= 0:
                    return False
        self._begun += 1
        return True
