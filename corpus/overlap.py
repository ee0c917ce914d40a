"""Overlapping the waits of many small reads or writes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_THREADS = 8


def overlapped(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """`map` in threads. Unlike `Executor.map`, it holds only a few items and results at a time."""
    with ThreadPoolExecutor(_THREADS) as pool:
        started: deque[Future[_Result]] = deque()
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) >= _THREADS:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
