"""The shard runner as a Ray actor, replaced when it dies or freezes."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from ..corpus.store import Shard
from ..rules.errors import Outage, UsageError
from .failures import Crash, Death, despite_one_death
from .inheritance import Inheritance
from .metering import Reading
from .runner import Crashes, Ending, ShardRunner


class _RunnerActor:
    def __init__(self, make: Callable[[], ShardRunner], inheritance: Inheritance) -> None:
        inheritance.adopt()
        self._make = make

    @cached_property
    def _runner(self) -> ShardRunner:
        """Made by the first call, so that an error in making it reaches the driver as it is."""
        return self._make()

    async def call(self, method: str, *arguments: Any) -> Any:
        return await getattr(self._runner, method)(*arguments)


class RemoteRunner:
    def __init__(self, make: Callable[[], ShardRunner], options: Mapping[str, Any], stall: float) -> None:
        actor_class: Any = ray.remote(_RunnerActor)
        self._new_actor: Callable[[], Any] = lambda: actor_class.options(**options).remote(
            make, Inheritance()
        )
        self._actor = self._new_actor()
        self._stall = stall
        self._answered: Any = None

    async def start(self, shard: Shard) -> None:
        with suppress(Death):  # `finish` begins it again
            await self._call("start", shard)

    async def finish(self, shard: Shard, skip: Collection[int]) -> Ending:
        try:
            ending: Ending = await despite_one_death(lambda: self._call("finish", shard, skip))
        except Death as death:
            return Ending(crashes={row: Crash.of(death) for row in range(shard.rows) if row not in skip})
        return ending

    async def retry(self, shard: Shard, rows: Sequence[int]) -> Crashes:
        try:
            return dict(await despite_one_death(lambda: self._call("retry", shard, rows)))
        except Death as death:
            return dict.fromkeys(rows, Crash.of(death))

    async def sound(self) -> bool:
        with suppress(Death):
            return bool(await despite_one_death(lambda: self._call("sound")))
        return False

    async def stop(self) -> None:
        with suppress(Death):
            await self._call("stop")

    async def reading(self) -> Reading:
        actor = self._actor
        try:
            # One that has never answered is not frozen: it is waiting for a machine, or importing.
            async with asyncio.timeout(self._stall if actor is self._answered else None):
                reading: Reading = await self._call("reading")
        except (Death, TimeoutError):
            self._replace(actor)
            return Reading({}, Counter(), 0, 0)
        self._answered = actor
        return reading

    async def close(self) -> None:
        ray.kill(self._actor)

    async def _call(self, method: str, *arguments: Any) -> Any:
        actor = self._actor
        try:
            return await actor.call.remote(method, *arguments)
        except RayTaskError as error:
            if isinstance(error.cause, Outage | UsageError):
                raise error.cause from error
            raise
        except RayError as error:
            self._replace(actor)
            raise Death("the shard runner died or froze") from error

    def _replace(self, actor: Any) -> None:
        if actor is self._actor:
            ray.kill(actor)
            self._actor = self._new_actor()
