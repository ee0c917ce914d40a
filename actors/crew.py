"""A run's pools and shard runners, started in this process or on Ray, and fed with shards."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from ..corpus.store import Run, Shard
from .failures import together
from .runner import Runner, ShardRunner, Work
from .settings import ClusterSettings
from .workers import Call, Pool, Worker


@dataclass(frozen=True, slots=True)
class Job:
    pools: Sequence[Pool]
    make_work: Callable[[Mapping[str, Call]], Work]
    """Called in each runner with its pools by name. It is pickled."""
    cluster: ClusterSettings


def open_pools(
    pools: Sequence[Pool], cluster: ClusterSettings
) -> AbstractAsyncContextManager[dict[str, Call]]:
    if cluster.ray is None:
        return _pools_in_process(pools)
    from .session import prepare_for_ray

    prepare_for_ray(cluster.ray)
    from .serving import pools_on_ray

    return pools_on_ray(pools, cluster)


async def run_shards(job: Job, run: Run, shards: Iterable[Shard], on_progress: Callable[[int], None]) -> None:
    """Commits every shard. `on_progress` is told the rows done so far, from when the models are ready."""
    queue = deque(shards)
    async with open_pools(job.pools, job.cluster) as pools, _runners(job, run, pools) as runners:
        watcher = asyncio.create_task(_watch(runners, on_progress))
        try:
            async with together() as group:
                for runner in runners:
                    group.create_task(_feed(runner, queue, group))
        finally:
            watcher.cancel()


async def _feed(runner: Runner, queue: deque[Shard], group: asyncio.TaskGroup) -> None:
    """A runner takes its next shard as soon as it has room, so a slow row holds up only its own shard."""
    while queue:
        shard = queue.popleft()
        await runner.start(shard)
        group.create_task(runner.finish(shard))


async def _watch(runners: Sequence[Runner], on_progress: Callable[[int], None]) -> None:
    while True:
        on_progress(sum(await asyncio.gather(*(runner.rows_done() for runner in runners))))
        await asyncio.sleep(0.5)


@asynccontextmanager
async def _pools_in_process(pools: Sequence[Pool]) -> AsyncIterator[dict[str, Call]]:
    async with AsyncExitStack() as stack:
        calls: dict[str, Call] = {}
        # One at a time: libraries that import each other are not safe to import from two threads.
        for pool in pools:
            calls[pool.name] = local = _LocalPool(pool, stack)
            if not pool.on_demand:
                await local.worker()
        yield calls


class _LocalPool:
    def __init__(self, pool: Pool, stack: AsyncExitStack) -> None:
        self._pool = pool
        self._stack = stack
        self._opening = asyncio.Lock()
        self._worker: Worker | None = None

    async def __call__(self, operation: str, argument: Any) -> Any:
        return await (self._worker or await self.worker()).call(operation, argument)

    async def worker(self) -> Worker:
        async with self._opening:
            if self._worker is None:
                self._worker = await self._pool.open()
                self._stack.push_async_callback(self._worker.close)
            return self._worker


@asynccontextmanager
async def _runners(job: Job, run: Run, pools: dict[str, Call]) -> AsyncIterator[Sequence[Runner]]:
    async with AsyncExitStack() as stack:
        if job.cluster.ray is None:
            runner = ShardRunner(run, job.make_work(pools), job.cluster.items)
            stack.push_async_callback(runner.close)
            yield [runner]
        else:
            from .remote_runner import RemoteRunner

            runners = [
                RemoteRunner(run, job.make_work, pools, job.cluster.items) for _ in range(job.cluster.runners)
            ]
            for remote in runners:
                stack.callback(remote.close)
            yield runners
