"""Waiting for coroutines from blocking code, which may itself be inside a notebook's event loop."""

import asyncio
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Background(Generic[T]):
    """A coroutine with an event loop and a thread of its own."""

    def __init__(self, coroutine: Coroutine[Any, Any, T]) -> None:
        self.loop = asyncio.new_event_loop()
        self._task = self.loop.create_task(coroutine)
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._run, name="levelmill", daemon=True)
        self._thread.start()

    @property
    def ended(self) -> bool:
        return self._ended.is_set()

    def result(self) -> T:
        """An interrupt while waiting stops the coroutine too."""
        try:
            self._ended.wait()
        finally:
            self.stop()
        return self._task.result()

    def stop(self) -> None:
        """Returns once the coroutine has cleaned up."""
        with suppress(RuntimeError):  # its loop has closed already
            self.loop.call_soon_threadsafe(self._task.cancel)
        if threading.current_thread() is not self._thread:  # the garbage collector calls from any thread
            self._ended.wait()

    def _run(self) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
                runner.run(asyncio.wait([self._task]))
        finally:
            self._ended.set()


def run_to_end(coroutine: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run`, which also works where an event loop is running already."""
    return Background(coroutine).result() if _in_event_loop() else asyncio.run(coroutine)


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
