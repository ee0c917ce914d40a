"""The shard runner: read a shard, work on its rows, commit it. The same in process and on Ray."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any, Protocol

import pyarrow as pa

from ..corpus.records import Record
from ..corpus.shards import Begun
from ..corpus.store import AlreadyCommitted, Run, Shard
from ..corpus.tally import Tally
from ..methods.tools import Role
from ..rules.errors import Outage, UsageError
from ..rules.outcomes import Reason
from .failures import Crash, Death, together
from .first_items import FAILURES_TO_STOP, Causes, causes_in
from .metering import Meter, Reading
from .workers import Call

# About one long paragraph. A longer row takes a slot for each, so that books do not all open at once.
_CHARACTERS_PER_SLOT = 1500

Crashes = dict[int, Crash]
"""By the row's position in its shard."""


class Work(Protocol):
    """What a command does with one input row, and how it stores the results."""

    async def process(self, record: Record) -> Sequence[Any]:
        """A record that is `unusable` must be answered without calling a pool."""

    def table(self, rows: Sequence[Any]) -> pa.Table: ...

    def trace(self, rows: Sequence[Any]) -> bytes:
        """JSON Lines to store beside the results, if any."""


MakeWork = Callable[[Mapping[str, Call]], Work]


@dataclass(frozen=True, slots=True)
class Ending:
    """A shard that is not committed and has no crashes was stopped by a limit."""

    committed: bool = False
    statuses: Counter[str] = field(default_factory=Counter)
    crashes: Crashes = field(default_factory=dict)


class Runner(Protocol):
    async def start(self, shard: Shard) -> None:
        """Returns once the shard's last row has begun, which is when there is room for the next shard."""

    async def finish(self, shard: Shard, skip: Collection[int]) -> Ending:
        """Commits the shard unless rows crash. The rows in `skip` are stored as crashed."""

    async def retry(self, shard: Shard, rows: Sequence[int]) -> Crashes: ...

    async def sound(self) -> bool:
        """Whether a row that has worked before works now."""

    async def stop(self) -> None:
        """Begin no more rows."""

    async def reading(self) -> Reading: ...

    async def close(self) -> None: ...


@dataclass(slots=True)
class _OpenShard:
    records: list[Record]
    begun: Begun | None
    results: dict[int, Sequence[Any]] = field(default_factory=dict)

    @property
    def first(self) -> int:
        return self.begun.rows if self.begun else 0

    def left(self, rows: Iterable[int]) -> list[int]:
        return [row for row in rows if row >= self.first and row not in self.results]


class ShardRunner:
    def __init__(
        self, run: Run, make_work: MakeWork, pools: Mapping[str, Call], slots: int, tokens: int | None = None
    ) -> None:
        self._run = run
        self._meter = Meter(pools)
        self._work = make_work(self._meter.pools)
        self._capacity = slots
        self._slots = asyncio.Semaphore(slots)
        self._admitting = asyncio.Lock()
        self._token_limit = tokens or float("inf")
        self._stopped = False
        self._open: dict[Shard, _OpenShard] = {}
        self._started: dict[Shard, asyncio.Task[Crashes]] = {}
        self._control: tuple[float, Record | None] = (-1, None)
        self._unread: list[Any] = []
        self._to_watch = FAILURES_TO_STOP if Role.WRITER in pools else 0

    async def start(self, shard: Shard) -> None:
        begun = asyncio.Event()
        self._started[shard] = task = asyncio.create_task(self._attempt(shard, range(shard.rows), (), begun))
        task.add_done_callback(lambda _: begun.set())
        await begun.wait()

    async def finish(self, shard: Shard, skip: Collection[int] = ()) -> Ending:
        try:
            crashes = await (self._started.pop(shard, None) or self._attempt(shard, range(shard.rows), skip))
            if crashes and not self._stopped:
                return Ending(crashes=crashes)
            ending = await asyncio.to_thread(self._store, shard, self._open[shard])
        except AlreadyCommitted:
            return Ending(committed=True)
        del self._open[shard]
        return ending

    async def retry(self, shard: Shard, rows: Sequence[int]) -> Crashes:
        try:
            return await self._attempt(shard, rows)
        except AlreadyCommitted:
            return {}

    async def sound(self) -> bool:
        record = self._control[1] or await asyncio.to_thread(self._committed_record)
        return record is not None and not isinstance(await self._tried(record), Crash)

    async def stop(self) -> None:
        self._stopped = True

    async def reading(self) -> Reading:
        rows = {shard.name: it.first + len(it.results) for shard, it in self._open.items()}
        unread, self._unread = self._unread, []
        causes = causes_in(self._work.table(unread)) if unread else Causes()
        self._to_watch -= causes[None]
        return replace(self._meter.read(rows), causes=causes)

    async def close(self) -> None:
        for task in self._started.values():
            task.cancel()
        await asyncio.gather(*self._started.values(), return_exceptions=True)

    async def _attempt(
        self,
        shard: Shard,
        rows: Iterable[int],
        skip: Collection[int] = (),
        begun: asyncio.Event | None = None,
    ) -> Crashes:
        if shard not in self._open:
            self._open[shard] = await asyncio.to_thread(self._read, shard)
        opened = self._open[shard]
        crashes: Crashes = {}

        async def process(row: int, slots: int) -> None:
            record = opened.records[row]
            try:
                result = await self._tried(
                    replace(record, unusable=Reason.CRASHED) if row in skip else record
                )
            finally:
                self._release(slots)
            if isinstance(result, Crash):
                crashes[row] = result
            else:
                opened.results[row] = result
                if self._to_watch > 0:
                    self._unread += result

        async with together() as group:
            for row in opened.left(rows):
                if not (slots := await self._admit(opened.records[row])):
                    break
                group.create_task(process(row, slots))
            if begun:
                begun.set()
        return crashes

    async def _admit(self, record: Record) -> int:
        """The slots taken, or 0 once the runner has stopped."""
        slots = min(self._capacity, 1 + len(record.text or "") // _CHARACTERS_PER_SLOT)
        async with self._admitting:
            for _ in range(slots):
                await self._slots.acquire()
        self._stopped |= self._meter.tokens >= self._token_limit
        if self._stopped:
            self._release(slots)
        return 0 if self._stopped else slots

    def _release(self, slots: int) -> None:
        for _ in range(slots):
            self._slots.release()

    async def _tried(self, record: Record) -> Sequence[Any] | Crash:
        began = time.monotonic()
        try:
            results = await self._work.process(record)
        except Exception as error:
            if isinstance(error, Outage | UsageError) and not isinstance(error, Death):
                raise
            return Crash.of(error)
        # The slowest row for its length is the likeliest to have called every pool.
        pace = (time.monotonic() - began) / (1 + len(record.text or "") // _CHARACTERS_PER_SLOT)
        if pace > self._control[0] and not record.unusable:
            self._control = (pace, record)
        return results

    def _committed_record(self) -> Record | None:
        for shard in self._run.committed()[:1]:
            if self._run.place.find(shard.input_file):
                return next((record for record in self._run.records(shard) if not record.unusable), None)
        return None

    def _read(self, shard: Shard) -> _OpenShard:
        return _OpenShard(self._run.records(shard), self._run.begun(shard))

    def _store(self, shard: Shard, opened: _OpenShard) -> Ending:
        done = list(takewhile(opened.results.__contains__, range(opened.first, shard.rows)))
        results = [result for row in done for result in opened.results[row]]
        table, trace = self._work.table(results), self._work.trace(results)
        if begun := opened.begun:
            table, trace = pa.concat_tables([begun.table.cast(table.schema), table]), begun.trace + trace
        if (rows := opened.first + len(done)) < shard.rows:
            if done:
                self._run.place.replace(shard.begun_file, Begun(rows, table, trace).encode())
            return Ending()
        # First, so that a committed shard always has its trace.
        if trace:
            self._run.place.replace(shard.trace_file, trace)
        self._run.commit(shard, table)
        return Ending(committed=True, statuses=Tally.of(table).statuses)
