"""One input row to one result per target: cut, simplify each item, join."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from statistics import fmean
from typing import TypeVar

import pyarrow as pa

from ..corpus.documents import Passage, cut, is_title, markup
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
from .target import is_simple
from .tools import Tools
from .trace import trace_lines

T = TypeVar("T")

# About ten pages. A longer text is rated a stretch at a time, so that no call holds a whole book.
_STRETCH_CHARACTERS = 20_000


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
        passages = [] if reason or not record.text else await self._cut(record.text)
        if not passages or not record.text:
            skipped = Outcome(Status.SKIPPED, reason or Reason.NO_PROSE)
            return [Result(record, target, skipped) for target in targets] or [Result(record, None, skipped)]
        max_rounds = record.max_rounds or self._settings.max_rounds
        by_passage = await _all(self._passage(passage, targets, max_rounds) for passage in passages)
        by_target = list(zip(*by_passage, strict=True))
        joined = [join(record.text, passages, outcomes) for outcomes in by_target]
        if len(passages) == 1:
            wholes = [
                replace(only, simplified=j.simplified) for (only,), j in zip(by_target, joined, strict=True)
            ]
        else:
            wholes = await self._rated(passages, by_target, joined, targets)
        return [Result(record, target, whole) for target, whole in zip(targets, wholes, strict=True)]

    def table(self, rows: Sequence[Result]) -> pa.Table:
        return results_table(rows)

    def trace(self, rows: Sequence[Result]) -> bytes:
        return trace_lines(rows)

    async def _cut(self, text: str) -> list[Passage]:
        if len(text) > _STRETCH_CHARACTERS:  # a book takes seconds, in which other rows must go on
            return await asyncio.to_thread(cut, text, self._settings.item_words)
        return cut(text, self._settings.item_words)

    async def _passage(
        self, passage: Passage, targets: Sequence[Level], max_rounds: int | None
    ) -> list[Outcome]:
        """The passage's outcome at each target. The source is analysed once for all of them."""
        text, tools, settings = passage.text, self._tools, self._settings
        async with self._slots:
            if reason := self._unusable(text):
                return [Outcome(Status.SKIPPED, reason)] * len(targets)
            rating, vocabulary = await tools.level(text), await tools.vocabulary(text)
            keep = (*settings.verdict.keep, *markup(text))
            items = [Item(text, target, rating, vocabulary, keep, max_rounds, settings) for target in targets]
            return await _all(map(self._item, items))

    async def _item(self, item: Item) -> Outcome:
        if is_title(item.text) and not is_simple(item):
            return Outcome(Status.SKIPPED, Reason.NO_PROSE, source_level=item.rating.level)
        return await simplify_item(item, self._tools, self._method)

    def _unusable(self, text: str) -> Reason | None:
        if not is_english(text):
            return Reason.NOT_ENGLISH
        return Reason.TOO_LONG if text.count(" ") >= self._settings.item_words else None

    async def _rated(
        self,
        passages: Sequence[Passage],
        by_target: Sequence[Sequence[Outcome]],
        joined: Sequence[Outcome],
        targets: Sequence[Level],
    ) -> list[Outcome]:
        """A document's outcomes, with the levels and hard words of the whole."""
        if all(whole.status == Status.SKIPPED for whole in joined):
            return list(joined)
        before = await self._level([passage.text for passage in passages])
        return [
            await self._delivered(passages, outcomes, replace(whole, source_level=before), target)
            for outcomes, whole, target in zip(by_target, joined, targets, strict=True)
        ]

    async def _delivered(
        self, passages: Sequence[Passage], outcomes: Sequence[Outcome], whole: Outcome, target: Level
    ) -> Outcome:
        if whole.simplified is None or whole.source_level is None:
            return whole
        pairs = list(zip(passages, outcomes, strict=True))
        unchanged = whole.status == Status.ALREADY_SIMPLE
        level = (
            whole.source_level if unchanged else await self._level([o.simplified or p.text for p, o in pairs])
        )
        failed = await _all(self._tools.vocabulary(p.text) for p, o in pairs if o.status == Status.FAILED)
        words = [*(o.hard_words for o in outcomes), *(vocabulary.above(target) for vocabulary in failed)]
        distinct = {word.lower(): word for listed in words for word in listed}
        whole = replace(whole, output_level=level, hard_words=tuple(distinct.values()))
        # Easy parts can add up to a harder whole, and the status must hold for the row.
        if level > target and whole.reason is None:
            return replace(whole, status=Status.PARTIAL, reason=Reason.TOO_HARD)
        return whole

    async def _level(self, paragraphs: Sequence[str]) -> Level:
        ends = accumulate(map(len, paragraphs))
        groups = groupby(zip(ends, paragraphs, strict=True), lambda pair: pair[0] // _STRETCH_CHARACTERS)
        stretches = ["\n\n".join(text for _, text in group) for _, group in groups]
        ratings = [await self._tools.level(stretch) for stretch in stretches]
        if len({rating.level for rating in ratings}) == 1:
            return ratings[0].level
        return Level(int(fmean([rating.score for rating in ratings], list(map(len, stretches))) + 0.5))


async def _all(steps: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but a failure stops the rest, and the usual single step is spared the cost of a task."""
    awaited = list(steps)
    if len(awaited) == 1:
        return [await awaited[0]]
    tasks = [asyncio.ensure_future(step) for step in awaited]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
