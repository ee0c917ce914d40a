"""The shard runner: read a shard, work on its rows, commit it. The same in process and on Ray."""

import asyncio
from collections.abc import Sequence
from typing import Any, Protocol

import pyarrow as pa

from ..corpus.records import Record
from ..corpus.store import AlreadyCommitted, Run, Shard
from .failures import together

# About one long paragraph. A longer row takes a slot for each, so that books do not all open at once.
_CHARACTERS_PER_SLOT = 1500


class Work(Protocol):
    """What a command does with one input row, and how it stores the results."""

    async def process(self, record: Record) -> Sequence[Any]: ...

    def table(self, rows: Sequence[Any]) -> pa.Table: ...

    def trace(self, rows: Sequence[Any]) -> bytes:
        """JSON Lines to store beside the results, if any."""


class Runner(Protocol):
    async def start(self, shard: Shard) -> None:
        """Returns once the shard's last row has begun, which is when there is room for the next shard."""

    async def finish(self, shard: Shard) -> None:
        """Returns once a started shard is committed."""

    async def rows_done(self) -> int: ...


class ShardRunner:
    def __init__(self, run: Run, work: Work, slots: int) -> None:
        self._run = run
        self._work = work
        self._capacity = slots
        self._slots = asyncio.Semaphore(slots)
        self._shards: dict[Shard, asyncio.Task[None]] = {}
        self._rows_done = 0

    async def start(self, shard: Shard) -> None:
        begun = asyncio.Event()
        self._shards[shard] = task = asyncio.create_task(self._run_shard(shard, begun))
        task.add_done_callback(lambda _: begun.set())
        await begun.wait()

    async def finish(self, shard: Shard) -> None:
        await self._shards[shard]
        del self._shards[shard]

    async def rows_done(self) -> int:
        return self._rows_done

    async def close(self) -> None:
        for task in self._shards.values():
            task.cancel()
        await asyncio.gather(*self._shards.values(), return_exceptions=True)

    async def _run_shard(self, shard: Shard, begun: asyncio.Event) -> None:
        try:
            records = await asyncio.to_thread(self._run.records, shard)
        except AlreadyCommitted:
            self._rows_done += shard.rows
            return
        async with together() as group:
            rows = [group.create_task(self._process(record, await self._admit(record))) for record in records]
            begun.set()
        await asyncio.to_thread(self._commit, shard, [result for row in rows for result in row.result()])

    def _commit(self, shard: Shard, results: Sequence[Any]) -> None:
        # First, so that a committed shard always has its trace.
        if trace := self._work.trace(results):
            self._run.place.replace(shard.trace_file, trace)
        self._run.commit(shard, self._work.table(results))

    async def _admit(self, record: Record) -> int:
        slots = min(self._capacity, 1 + len(record.text or "") // _CHARACTERS_PER_SLOT)
        for _ in range(slots):
            await self._slots.acquire()
        return slots

    async def _process(self, record: Record, slots: int) -> Sequence[Any]:
        try:
            results = await self._work.process(record)
        finally:
            for _ in range(slots):
                self._slots.release()
        self._rows_done += 1
        return results
