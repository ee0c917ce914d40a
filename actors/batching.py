"""Turns calls made one at a time, by many items, into batches."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Arguments = tuple[Any, ...]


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
        # A lane opens for each batch's first call, and starts once the calls made with it have queued.
        if len(self._draining) < self._lanes and (len(self._waiting) - 1) % self._size == 0:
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
            for _, future in batch:
                if not future.done():
                    future.set_exception(error)
