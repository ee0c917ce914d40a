"""Turns calls made one at a time, by many items, into batches."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, TypeVar

from ..rules.errors import Outage, UsageError

T = TypeVar("T")
Arguments = tuple[Any, ...]
# Each lane that is open raises the queue that is worth another by this much, which keeps batches large.
_WAITING_PER_LANE = 8


class Batcher(Generic[T]):
    """No timer is needed: calls gather while the batches before them are being worked on."""

    def __init__(
        self, work: Callable[[list[Arguments]], Awaitable[Sequence[T]]], size: int, lanes: int
    ) -> None:
        self._work = work
        self._size = size
        self._lanes = lanes
        self._waiting: deque[tuple[Arguments, asyncio.Future[T]]] = deque()
        self._draining: set[asyncio.Task[None]] = set()

    def __call__(self, *arguments: Any) -> asyncio.Future[T]:
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append((arguments, future))
        # A lane starts once the calls made together with this one have queued.
        lanes = len(self._draining)
        if lanes < self._lanes and len(self._waiting) > lanes * min(self._size, _WAITING_PER_LANE):
            self._draining.add(asyncio.create_task(self._drain()))
        return future

    async def _drain(self) -> None:
        try:
            while self._waiting:
                taken = [self._waiting.popleft() for _ in range(min(self._size, len(self._waiting)))]
                if batch := [call for call in taken if not call[1].done()]:
                    await self._answer(batch)
        finally:
            self._draining.discard(asyncio.current_task())

    async def _answer(self, batch: list[tuple[Arguments, asyncio.Future[T]]]) -> None:
        try:
            results = await self._work([arguments for arguments, _ in batch])
            for (_, future), result in zip(batch, results, strict=True):
                if not future.done():
                    future.set_result(result)
        except Exception as error:
            if len(batch) > 1 and not isinstance(error, Outage | UsageError):
                # One caller's argument may be the cause, and then only that caller should hear of it.
                await self._answer(batch[: len(batch) // 2])
                await self._answer(batch[len(batch) // 2 :])
                return
            for _, future in batch:
                if not future.done():
                    future.set_exception(error)
