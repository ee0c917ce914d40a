"""What one replica of a pool holds. The same workers run in process and on Ray."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol, Self

from ..models.engines import open_engine
from ..models.engines.background import in_background
from ..models.engines.interface import Engine, Message, Request
from ..models.engines.settings import EngineSettings
from ..rules.errors import Outage, UsageError
from .failures import one_line
from .settings import ClusterSettings, PoolSettings

Call = Callable[[str, Any], Awaitable[Any]]
"""Runs a pool's named operation on one argument, which for all but an engine is a batch."""
Probe = Callable[[Any], object]


class Worker(Protocol):
    async def call(self, operation: str, argument: Any) -> Any: ...

    async def check(self) -> None:
        """Raises Outage if it has died."""

    async def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Pool:
    name: str
    open: Callable[[], Awaitable[Worker]]
    """Loads one replica's models. It is pickled, so it holds settings and nothing else."""
    size: PoolSettings
    concurrency: int = 2
    """Calls in flight that keep one replica busy: for a batch worker, one running and one waiting."""
    on_demand: bool = False
    """Few items need it. In process it is not loaded until its first call."""
    leads: bool = False
    """Every item spends most of its time here, so it grows with the backlog."""
    silence: float = 0
    """Seconds for which a sound worker may answer nothing, such as while it waits for a server."""


def patience_for(pools: Sequence[Pool], cluster: ClusterSettings) -> float:
    """A replica counts as frozen after half of this, which must be longer than any sound silence."""
    return max([cluster.patience, *(3 * pool.silence for pool in pools)])


async def has_died(worker: Worker) -> bool:
    try:
        await worker.check()
    except Outage:
        return True
    return False


class EngineWorker:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @classmethod
    async def open(cls, settings: EngineSettings) -> Self:
        engine = await open_engine(settings)
        try:
            if not settings.endpoint:  # which learns as much from its first real request
                await engine.generate(Request((Message("user", "Hello."),), max_tokens=1))
        except BaseException:
            await engine.close()
            raise
        return cls(engine)

    async def call(self, operation: str, argument: Any) -> Any:
        return await getattr(self._engine, operation)(argument)

    async def check(self) -> None:
        await self._engine.check()

    async def close(self) -> None:
        await self._engine.close()


class BatchWorker:
    """Runs an object's blocking methods one at a time, off the event loop.

    `probe` gives them work that is known to be good. If that fails as well, no batch is to blame.
    """

    def __init__(self, models: object, probe: Probe) -> None:
        self._models, self._probe = models, probe
        self._broken: Outage | None = None
        self._thread = ThreadPoolExecutor(1)

    @classmethod
    async def open(
        cls, load: Callable[..., object], *settings: object, probe: Probe = lambda _: None
    ) -> Self:
        return cls(await in_background(lambda: load(*settings)), probe)

    async def call(self, operation: str, argument: Any) -> Any:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._work, operation, argument)

    async def check(self) -> None:
        if self._broken:
            raise self._broken

    async def close(self) -> None:
        # The calls that wait on a broken worker must hear of it, so that they are sent again.
        self._thread.shutdown(wait=False, cancel_futures=not self._broken)

    def _work(self, operation: str, argument: Any) -> Any:
        if not self._broken:
            try:
                return getattr(self._models, operation)(argument)
            except (Outage, UsageError):
                raise
            except Exception:
                try:
                    self._probe(self._models)
                except Exception as error:
                    self._broken = Outage(f"A model fails on any text ({one_line(error)}).")
                else:
                    raise
        raise self._broken
