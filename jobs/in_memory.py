"""Work on rows that are in memory, with no run folder: what `--text`, the Python API and `estimate` share."""

import asyncio
import weakref
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Self, TypeVar

import pyarrow as pa

from ..actors.crew import Job, open_pools
from ..actors.failures import together
from ..actors.workers import Call
from ..corpus.readers.memory import table_records
from ..corpus.readers.rows import Columns, columns_for, require_columns
from ..corpus.records import Record
from ..corpus.widening import free_names
from ..rules.errors import UsageError
from .settings import Settings
from .simplify import simplify_job
from .waiting import Background

T = TypeVar("T")
MakeJob = Callable[[Settings], Job]


async def each(process: Callable[[Record], Awaitable[T]], records: Sequence[Record], slots: int) -> list[T]:
    """The results in order, with at most `slots` rows in flight."""
    queue, done = iter(enumerate(records)), {}

    async def work() -> None:
        for at, record in queue:
            done[at] = await process(record)

    async with together() as group:
        for _ in range(min(slots, len(records))):
            group.create_task(work())
    return [done[at] for at in range(len(records))]


class Session:
    """Keeps a job's models loaded, on a thread of their own, from its first use until it is closed."""

    def __init__(self, job: Job) -> None:
        self._pools: Future[Mapping[str, Call]] = Future()
        self._pools.set_running_or_notify_cancel()
        self._background = Background(_hold_open(job, self._pools))
        self.close = weakref.finalize(self, self._background.stop)

    @property
    def broken(self) -> bool:
        return self._background.ended or (self._pools.done() and self._pools.exception() is not None)

    def submit(self, job: Job, records: Sequence[Record]) -> Future[pa.Table]:
        """`job` must call for the same pools as the session's. Cancelling the future stops the work."""
        return asyncio.run_coroutine_threadsafe(self._process(job, records), self._background.loop)

    async def _process(self, job: Job, records: Sequence[Record]) -> pa.Table:
        work = job.make_work(await asyncio.wrap_future(self._pools))
        results = await each(work.process, records, job.cluster.items)
        return work.table([row for rows in results for row in rows])


async def _hold_open(job: Job, opened: Future[Mapping[str, Call]]) -> None:
    try:
        async with open_pools(job.pools, job.cluster) as pools:
            opened.set_result(pools)
            await asyncio.Event().wait()
    except Exception as error:
        if opened.done():
            raise
        opened.set_exception(error)
        await asyncio.Event().wait()  # the loop must live to tell those who are waiting


def wait(future: Future[T]) -> T:
    try:
        return future.result()
    finally:
        future.cancel()


def require_target(records: Sequence[Record], settings: Settings, flag: str) -> None:
    if not settings.target and any(r.target is None and r.unusable is None for r in records):
        raise UsageError(f"Give {flag}: a level from A1 to C2.")


def simplify_records(records: Sequence[Record], settings: Settings) -> pa.Table:
    require_target(records, settings, "--target")
    session = Session(job := simplify_job(settings))
    try:
        return wait(session.submit(job, records))
    finally:
        session.close()


@dataclass(frozen=True, slots=True)
class Beside:
    """How the other columns of a caller's table are set beside its results."""

    columns: Columns
    others: list[str]

    @classmethod
    def of(cls, names: Sequence[str], settings: Settings) -> Self:
        require_columns("the table", names, settings.reading)
        columns = columns_for(names, settings.reading)
        return cls(
            columns, [name for name in names if name not in (columns.text, columns.id, columns.rewrite)]
        )

    def layout(self, results: pa.Table) -> tuple[pa.Table, list[int], dict[str, str]]:
        """The results' own columns, each result's place in the input, and the other columns' new names."""
        ours = results.drop_columns(
            ["source_file", "source_row", "extra", *([] if self.columns.id else ["id"])]
        )
        positions = [row - 1 for row in results["source_row"].to_pylist()]
        return ours, positions, free_names(self.others, set(ours.column_names))


def read_table(table: pa.Table, settings: Settings) -> tuple[list[Record], Callable[[pa.Table], pa.Table]]:
    """A table's rows, and a function that sets its other columns beside their results."""
    beside = Beside.of(table.column_names, settings)

    def with_others(results: pa.Table) -> pa.Table:
        ours, positions, names = beside.layout(results)
        for name, free in names.items():
            ours = ours.append_column(free, table[name].take(pa.array(positions, pa.int64())))
        return ours

    return table_records(table, beside.columns), with_others
