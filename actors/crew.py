"""A run's pools and shard runners, started in this process or on Ray, and fed with shards."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

from ..corpus.store import Run, Shard
from .dispatch import Dispatcher, Site
from .in_process import pools_in_process
from .runner import MakeWork
from .settings import ClusterSettings, LimitSettings
from .spending import Spending
from .workers import Call, Pool, patience_for

_NO_LIMITS = LimitSettings()


@dataclass(frozen=True, slots=True)
class Job:
    pools: Sequence[Pool]
    make_work: MakeWork
    """Called in each runner with its pools by name. It is pickled."""
    cluster: ClusterSettings
    limits: LimitSettings = _NO_LIMITS
    began: float = field(default_factory=time.monotonic)
    """--max-hours counts from here."""


@asynccontextmanager
async def open_pools(
    pools: Sequence[Pool], cluster: ClusterSettings, limits: LimitSettings = _NO_LIMITS
) -> AsyncIterator[dict[str, Call]]:
    """One replica of each pool, for a caller that has no shards."""
    async with _open(pools, cluster, limits) as site:
        yield site.calls


async def run_shards(
    job: Job,
    run: Run,
    shards: Iterable[Shard],
    on_progress: Callable[[int], None],
    on_commit: Callable[[Shard], None] = lambda shard: None,
) -> None:
    """Commits every shard. `on_progress` is told the rows done so far, from when the models are ready."""
    spending = Spending(job.limits, job.began, run.place)
    if spending.stopped:
        raise spending.outage()
    async with AsyncExitStack() as stack:
        spending.save()
        stack.callback(spending.save)
        try:
            async with asyncio.timeout(spending.deadline and spending.deadline - time.monotonic()):
                site = await stack.enter_async_context(_open(job.pools, job.cluster, job.limits))
        except TimeoutError:
            if not spending.stopped:
                raise
            raise spending.outage() from None
        patience = patience_for(job.pools, job.cluster)
        dispatcher = Dispatcher(site, shards, spending, patience, on_progress, on_commit)
        await dispatcher.run(run, job.make_work)


def _open(
    pools: Sequence[Pool], cluster: ClusterSettings, limits: LimitSettings
) -> AbstractAsyncContextManager[Site]:
    if cluster.ray is None:
        return pools_in_process(pools, cluster, limits)
    from .session import prepare_for_ray

    prepare_for_ray(cluster.ray)
    from .serving import pools_on_ray

    return pools_on_ray(pools, cluster, limits)
