"""One input row to one result per target: cut it, settle each item, join them and rate the whole."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from statistics import fmean
from typing import Generic, TypeVar

import pyarrow as pa

from ..corpus.documents import Passage, markup
from ..corpus.records import Record
from ..corpus.results import Outcome, Result, results_table
from ..rules.levels import Level
from ..rules.outcomes import Status
from . import status
from .item import Item, Verdict
from .joining import join
from .settings import MethodSettings
from .target import as_rated
from .tools import Tools
from .trace import trace_lines, trace_of

T = TypeVar("T")
P = TypeVar("P", bound=Passage)

# About ten pages. A longer text is rated a stretch at a time, so that no call holds a whole book.
_STRETCH_CHARACTERS = 20_000


class RowWork(ABC, Generic[P]):
    """What `simplify` and `check` share. They differ in where an item's rewrite comes from."""

    def __init__(self, tools: Tools, settings: MethodSettings, targets: Sequence[Level], concurrency: int):
        self._tools = tools
        self._settings = settings
        self._targets = targets
        self._slots = asyncio.Semaphore(concurrency)

    @abstractmethod
    def _cut(self, record: Record) -> list[P]: ...

    @abstractmethod
    async def _settle(self, item: Item, passage: P) -> Outcome: ...

    async def process(self, record: Record) -> list[Result]:
        targets = self._targets if record.target is None else [record.target]
        passages = await self._passages(record) if targets and not record.unusable else []
        if not passages or not record.text:
            skipped = status.of_unusable_row(record, targets)
            return [Result(record, target, skipped) for target in targets] or [Result(record, None, skipped)]
        max_rounds = record.max_rounds or self._settings.max_rounds
        by_passage = await _all(self._passage(passage, targets, max_rounds) for passage in passages)
        wholes = [join(record.text, passages, outcomes) for outcomes in zip(*by_passage, strict=True)]
        # Another language has no level, and would spoil that of the whole.
        rated = {
            at: passage.text
            for at, passage in enumerate(passages)
            if by_passage[at][0].source_level is not None
        }
        if rated and len(passages) > 1:
            before = await self._level(list(rated.values()))
            wholes = [
                await self._rated(replace(whole, source_level=before), rated, target)
                for whole, target in zip(wholes, targets, strict=True)
            ]
        return [Result(record, target, whole) for target, whole in zip(targets, wholes, strict=True)]

    def table(self, rows: Sequence[Result]) -> pa.Table:
        return results_table(rows)

    def trace(self, rows: Sequence[Result]) -> bytes:
        return trace_lines(rows)

    async def _passages(self, record: Record) -> list[P]:
        if record.characters > _STRETCH_CHARACTERS:  # a book takes seconds, in which other rows must go on
            return await asyncio.to_thread(self._cut, record)
        return self._cut(record)

    async def _passage(self, passage: P, targets: Sequence[Level], max_rounds: int | None) -> list[Outcome]:
        """The passage's outcome at each target. The source is analysed once for all of them."""
        text, tools, settings = passage.text, self._tools, self._settings
        async with self._slots:
            if skipped := status.of_unusable_passage(text, settings.item_words):
                return [skipped] * len(targets)
            rating = await tools.level(as_rated(text, settings.verdict))
            vocabulary = await tools.vocabulary(text)
            keep = (*settings.verdict.keep, *markup(text))
            items = [Item(text, target, rating, vocabulary, keep, max_rounds, settings) for target in targets]
            return await _all(self._settle(item, passage) for item in items)

    async def _rated(self, whole: Outcome, sources: dict[int, str], target: Level) -> Outcome:
        """A document with the level and hard words of its delivered text. `sources` are by part."""
        if whole.simplified is None or whole.source_level is None or whole.parts is None:
            return whole
        parts = [(source, whole.parts[at].outcome) for at, source in sources.items()]
        changed = any(part.simplified not in (None, source) for source, part in parts)
        texts = [part.simplified or source for source, part in parts]
        level = await self._level(texts) if changed else whole.source_level
        failed = await _all(
            self._tools.vocabulary(text) for text, part in parts if part.status == Status.FAILED
        )
        words = [
            *(part.hard_words for _, part in parts),
            *(vocabulary.above(target) for vocabulary in failed),
        ]
        distinct = {word.lower(): word for listed in words for word in listed}
        return status.of_rated_document(replace(whole, hard_words=tuple(distinct.values())), level, target)

    async def _level(self, paragraphs: Sequence[str]) -> Level:
        ends = accumulate(map(len, paragraphs))
        groups = groupby(zip(ends, paragraphs, strict=True), lambda pair: pair[0] // _STRETCH_CHARACTERS)
        stretches = ["\n\n".join(text for _, text in group) for _, group in groups]
        ratings = [
            await self._tools.level(as_rated(stretch, self._settings.verdict)) for stretch in stretches
        ]
        if len({rating.level for rating in ratings}) == 1:
            return ratings[0].level
        return Level(int(fmean([rating.score for rating in ratings], list(map(len, stretches))) + 0.5))


def settled(item: Item, verdict: Verdict | None) -> Outcome:
    """The item's outcome, with what it cost."""
    return replace(
        status.of_verdict(item, verdict),
        rounds=max((step.round for step in (*item.calls, *item.verdicts)), default=0),
        prompt_tokens=sum(call.reply.prompt_tokens for call in item.calls),
        completion_tokens=sum(call.reply.completion_tokens for call in item.calls),
        trace=(trace_of(item),) if item.settings.trace else (),
    )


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
