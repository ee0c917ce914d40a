"""Pools of one worker each, and one runner, in the calling process."""

import asyncio
import os
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from ..corpus.store import Run
from ..rules.errors import Outage
from .failures import Death, despite_one_death
from .runner import MakeWork, Runner, ShardRunner
from .settings import ClusterSettings, LimitSettings
from .workers import Call, Pool, Worker, has_died


@dataclass(slots=True)
class InProcess:
    calls: dict[str, Call]
    cluster: ClusterSettings
    limits: LimitSettings

    def runner(self, run: Run, make_work: MakeWork) -> Runner:
        return ShardRunner(run, make_work, self.calls, self.cluster.items, self.limits.tokens)

    async def resize(self, shards_left: int, load: Counter[str]) -> int:
        return 1

    def count(self, statuses: Mapping[str, int], tokens: int) -> None:
        """Only Ray has somewhere to export counters to."""


@asynccontextmanager
async def pools_in_process(
    pools: Sequence[Pool], cluster: ClusterSettings, limits: LimitSettings
) -> AsyncIterator[InProcess]:
    # The engine and the scorers share the cores, so idle threads must sleep and not spin.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    async with AsyncExitStack() as stack:
        calls: dict[str, Call] = {}
        # One at a time: libraries that import each other are not safe to import from two threads.
        for pool in pools:
            calls[pool.name] = local = _LocalPool(pool)
            stack.push_async_callback(local.close)
            if not pool.on_demand:
                await local.worker()
        yield InProcess(calls, cluster, limits)


class _LocalPool:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._opening = asyncio.Lock()
        self._worker: Worker | None = None

    async def __call__(self, operation: str, argument: Any) -> Any:
        return await despite_one_death(lambda: self._call(operation, argument))

    async def worker(self) -> Worker:
        async with self._opening:
            self._worker = self._worker or await self._pool.open()
            return self._worker

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            await worker.close()

    async def _call(self, operation: str, argument: Any) -> Any:
        worker = self._worker or await self.worker()
        try:
            return await worker.call(operation, argument)
        except Outage as error:
            if not await has_died(worker):
                raise
            async with self._opening:
                if worker is self._worker:
                    await self.close()
            raise Death(str(error)) from error
