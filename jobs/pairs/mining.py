"""From input files to distinct complex sentences: count, score the words, select, drop the repeats."""

import asyncio
import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from math import ceil
from typing import Any

from ...actors.crew import open_pools
from ...actors.failures import together
from ...actors.toolbox import LEXICAL
from ...actors.workers import Call
from ...corpus.inputs import InputFile, find_inputs
from ...corpus.planning import match_inputs
from ...corpus.readers import check_input, read_records
from ...corpus.settings import ReadSettings
from ...kazakh.mining.counts import add_up, sentences_in
from ...kazakh.mining.mine import FUNNEL, SENTENCES, STEMS, WORDS, Counts, Mine
from ...kazakh.mining.words import folded, read_stem_lists, stems_table, words_table
from ...kazakh.morphology.learning import learn_stems
from ...rules.errors import Outage, UsageError
from ..driver import work_through
from ..identity import recorded
from ..progress import console
from ..settings import Settings
from ..waiting import run_to_end
from .jobs import LANES, counting_job, lexical_pool
from .settings import mining_identity

# About a quarter of a second of one replica's time.
_TYPES_PER_CALL = 25_000


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """Mining makes small objects by the million, and by default the collector takes a sixth of its time."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_collecting_rarely()
def count_words(mine: Mine, files: Sequence[InputFile], settings: Settings) -> None:
    counting = mine.counting
    counting.begin("pairs", recorded(settings), mining_identity(settings))
    if counting.finished():
        _refuse_other_files(mine, files, settings)
        return
    plan = counting.plan(files, settings.reading, mine.settings.mining.shard_rows, settings.shards.characters)
    for note in plan.notes:
        console.print(note)
    console.print(f"Counting the words of {plan.rows:,} rows.")
    work_through(counting, counting_job(mine, settings))
    counting.finish(add_up(counting.tables(["seen"]), "seen"))


@_collecting_rarely()
def score_words(mine: Mine, settings: Settings) -> None:
    run_to_end(_with_pool(mine, settings, mines=False))


@_collecting_rarely()
def mine_sentences(mine: Mine, settings: Settings) -> Counts:
    """How many sentences reached each stage, and how many were set aside for each reason."""
    if mine.counts(FUNNEL) is None:
        try:
            run_to_end(_with_pool(mine, settings, mines=True))
        except Outage:
            if mine.counts(FUNNEL) is None:  # or else another driver has finished, and cleared our files
                raise
    mine.clear_scratch()
    return mine.counts(FUNNEL) or {}


def mined_files(mine: Mine) -> list[InputFile]:
    entries = sorted(mine.place.list(SENTENCES), key=lambda entry: entry.name)
    return [InputFile(entry.name, mine.place, entry) for entry in entries]


def excluded_sentences(settings: Settings) -> Iterator[str]:
    """Each row whole, and cut into sentences as the corpus is."""
    for file in find_inputs(settings.kazakh.exclude) if settings.kazakh.exclude else ():
        for record in read_records(file, _reading_of(file, settings)):
            if record.text and not record.unusable:
                sentences = sentences_in(record.text)
                yield from dict.fromkeys([" ".join(sentences), *sentences])


def _reading_of(file: InputFile, settings: Settings) -> ReadSettings:
    """A test set may have the corpus's text column, or the usual one."""
    like_corpus = ReadSettings(text_column=settings.reading.text_column, rows="line")
    try:
        check_input(file, like_corpus)
    except UsageError:
        return ReadSettings(rows="line")
    return like_corpus


def _refuse_other_files(mine: Mine, files: Sequence[InputFile], settings: Settings) -> None:
    plan = mine.counting.stored_plan()
    added = sorted(match_inputs(plan, files).keys() - plan.files.keys())
    if added and plan.rows != settings.reading.limit:
        raise UsageError(
            f"{added[0]} was added after this run counted its words, and would change every score; "
            "take it out or use a new -o"
        )


async def _with_pool(mine: Mine, settings: Settings, mines: bool) -> None:
    async with open_pools([lexical_pool(mine, settings)], settings.cluster) as pools:
        pool = _Spread(pools[LEXICAL], LANES)
        if not mine.place.find(WORDS):
            await _score(mine, pool)
        if mines:
            mine.record(FUNNEL, await _mine(mine, pool, settings))


class _Spread:
    """Keeps a pool busy with calls that are each a sizeable piece of work."""

    def __init__(self, call: Call, lanes: int) -> None:
        self._call = call
        self._lanes = asyncio.Semaphore(lanes)

    async def map(self, operation: str, arguments: Iterable[Any]) -> list[Any]:
        async with together() as group:
            calls = [group.create_task(self._one(operation, argument)) for argument in arguments]
        return [call.result() for call in calls]

    async def _one(self, operation: str, argument: Any) -> Any:
        async with self._lanes:
            return await self._call(operation, argument)


async def _score(mine: Mine, pool: _Spread) -> None:
    written = await asyncio.to_thread(add_up, mine.counting.tables(["words"]), "words")
    counts, settings = list(folded(written).items()), mine.settings.words
    console.print(f"Analysing {len(counts):,} word types.")
    if not mine.place.find(STEMS):
        commonest = (word for word, _ in islice(counts, settings.learn_from))
        stems = await asyncio.to_thread(learn_stems, commonest, read_stem_lists(settings.stems))
        mine.write(STEMS, stems_table(stems))
    scored = await pool.map("score", _pieces(counts, _TYPES_PER_CALL))
    mine.write(WORDS, words_table(scored, written, settings))


async def _mine(mine: Mine, pool: _Spread, settings: Settings) -> Counts:
    seen, mining = Counter(mine.counting.summary()), mine.settings.mining
    groups = list(enumerate(_pieces(mine.counting.committed(), mining.group_shards)))
    partitions = ceil(seen["involved"] / mining.partition_sentences) or 1
    console.print(f"Mining {seen['involved']:,} candidates of {seen['sentences']:,} sentences.")
    mine.exclude(excluded_sentences(settings), partitions)
    for steps in (
        [("select", number, shards, partitions) for number, shards in groups],
        [("compare", number) for number in range(partitions)],
        [("assemble", number) for number, _ in groups],
    ):
        for counts in await pool.map("step", steps):
            seen.update(counts)
    return seen


def _pieces(items: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
