"""One input row to one result per target: cut, simplify each item, join."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import pyarrow as pa

from ..corpus.documents import Passage, cut, markup
from ..corpus.records import Record
from ..corpus.results import Outcome, Result, results_table
from ..rules.language import is_english
from ..rules.levels import Level
from ..rules.outcomes import Reason, Status
from .catalogue import find_method
from .item import Item
from .joining import join
from .outcome import simplify_item
from .settings import MethodSettings
from .tools import Tools
from .trace import trace_lines

T = TypeVar("T")


class Simplifier:
    def __init__(self, tools: Tools, settings: MethodSettings, targets: Sequence[Level], concurrency: int):
        self._tools = tools
        self._settings = settings
        self._targets = targets
        self._method = find_method(settings.method)
        self._slots = asyncio.Semaphore(concurrency)

    async def process(self, record: Record) -> list[Result]:
        targets = self._targets if record.target is None else [record.target]
        reason = record.unusable or (None if targets else Reason.BAD_TARGET)
        passages = [] if reason or not record.text else cut(record.text, self._settings.item_words)
        if not passages or not record.text:
            skipped = Outcome(Status.SKIPPED, reason or Reason.NO_PROSE)
            return [Result(record, target, skipped) for target in targets] or [Result(record, None, skipped)]
        max_rounds = record.max_rounds or self._settings.max_rounds
        by_passage = await _all(self._passage(passage, targets, max_rounds) for passage in passages)
        return [
            Result(record, target, await self._whole(record.text, passages, outcomes, target))
            for target, outcomes in zip(targets, zip(*by_passage, strict=True), strict=True)
        ]

    def table(self, rows: Sequence[Result]) -> pa.Table:
        return results_table(rows)

    def trace(self, rows: Sequence[Result]) -> bytes:
        return trace_lines(rows)

    async def _passage(
        self, passage: Passage, targets: Sequence[Level], max_rounds: int | None
    ) -> list[Outcome]:
        """The passage's outcome at each target. The source is analysed once for all of them."""
        text, tools, settings = passage.text, self._tools, self._settings
        if reason := self._unusable(text):
            return [Outcome(Status.SKIPPED, reason)] * len(targets)
        async with self._slots:
            rating, vocabulary = await tools.level(text), await tools.vocabulary(text)
            keep = (*settings.verdict.keep, *markup(text))
            items = [Item(text, target, rating, vocabulary, keep, max_rounds, settings) for target in targets]
            return await _all(simplify_item(item, tools, self._method) for item in items)

    def _unusable(self, text: str) -> Reason | None:
        if not is_english(text):
            return Reason.NOT_ENGLISH
        return Reason.TOO_LONG if text.count(" ") >= self._settings.item_words else None

    async def _whole(
        self, source: str, passages: Sequence[Passage], outcomes: Sequence[Outcome], target: Level
    ) -> Outcome:
        joined = join(source, passages, outcomes)
        if len(outcomes) == 1:
            return replace(outcomes[0], simplified=joined.simplified)
        if joined.status == Status.SKIPPED:
            return joined
        before = await self._tools.level("\n\n".join(passage.text for passage in passages))
        if joined.simplified is None:
            return replace(joined, source_level=before.level)
        prose = "\n\n".join(o.simplified or p.text for p, o in zip(passages, outcomes, strict=True))
        level = (await self._tools.level(prose)).level
        hard_words = (await self._tools.vocabulary(prose)).above(target)
        joined = replace(joined, source_level=before.level, output_level=level, hard_words=hard_words)
        # Easy parts can add up to a harder whole, and the status must hold for the row.
        if level > target and joined.reason is None:
            return replace(joined, status=Status.PARTIAL, reason=Reason.TOO_HARD)
        return joined


async def _all(steps: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but spares the usual single step the cost of a task."""
    first, *rest = steps
    return await asyncio.gather(first, *rest) if rest else [await first]
