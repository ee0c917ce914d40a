"""The shard runner as a Ray actor."""

from collections.abc import Callable, Mapping

import ray

from ..corpus.store import Run, Shard
from .runner import ShardRunner, Work
from .serving import unwrapped
from .workers import Call


@ray.remote(num_cpus=0)
class _RunnerActor(ShardRunner):
    def __init__(
        self, run: Run, make_work: Callable[[Mapping[str, Call]], Work], pools: Mapping[str, Call], slots: int
    ) -> None:
        super().__init__(run, make_work(pools), slots)


class RemoteRunner:
    def __init__(
        self, run: Run, make_work: Callable[[Mapping[str, Call]], Work], pools: Mapping[str, Call], slots: int
    ) -> None:
        self._actor = _RunnerActor.remote(run, make_work, pools, slots)  # type: ignore[attr-defined]

    async def start(self, shard: Shard) -> None:
        await unwrapped(self._actor.start.remote(shard))

    async def finish(self, shard: Shard) -> None:
        await unwrapped(self._actor.finish.remote(shard))

    async def rows_done(self) -> int:
        return int(await unwrapped(self._actor.rows_done.remote()))

    def close(self) -> None:
        ray.kill(self._actor)
