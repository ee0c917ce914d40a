"""Progress: a bar in a terminal or a line now and then, and progress.json for `status` to read."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from ..corpus.ledger import Ledger
from ..corpus.store import Shard
from ..rules.errors import Outage, UsageError

_SECONDS_BETWEEN_LINES = 30
_SECONDS_BETWEEN_WRITES = 10
# Long enough to even out shards, short enough to follow a cluster as it grows.
_RATE_SECONDS = 600
LOADING = "Loading models (the first run downloads and converts them)"

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def show_progress(total: int, before: int = 0, models: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the rows done since the start. `before` were done by earlier runs."""
    starting = LOADING if models else "Starting"
    if not console.is_terminal:
        console.print(starting)
        yield _Lines(total, before).update
        return
    columns = (
        "{task.description}",
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=console, transient=True, speed_estimate_period=_RATE_SECONDS) as bar:
        task = bar.add_task(starting, total=None, completed=before)
        yield lambda done: bar.update(task, description="Rows", total=total, completed=before + done)


def duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


class _Pace:
    def __init__(self) -> None:
        self.done = 0
        self._marks: deque[tuple[float, int]] = deque()

    def update(self, done: int) -> None:
        self.done, now = done, time.monotonic()
        self._marks.append((now, done))
        while self._marks[0][0] < now - _RATE_SECONDS:
            self._marks.popleft()

    def rate(self) -> float | None:
        if len(self._marks) < 2:
            return None
        (then, before), (now, done) = self._marks[0], self._marks[-1]
        return (done - before) / (now - then) if done > before and now > then else None


class Published(_Pace):
    def __init__(self) -> None:
        super().__init__()
        self.committed: deque[Shard] = deque()


@contextmanager
def publish_progress(ledger: Ledger, rows: int) -> Iterator[Published]:
    """Its first write also finds a full disk or a bucket that refuses writes, before any model loads."""
    published, ended, began = Published(), threading.Event(), time.monotonic() - ledger.seconds

    def write(rows_left: int | None) -> None:
        # The shards are the truth: whatever goes wrong here is made up for when the ledger is next read.
        with suppress(Outage, UsageError):
            ledger.add([published.committed.popleft() for _ in range(len(published.committed))])
            ledger.seconds = time.monotonic() - began
            ledger.write(published.rate(), rows_left)

    def keep_writing() -> None:
        while not ended.wait(_SECONDS_BETWEEN_WRITES):
            write(rows - published.done)

    ledger.write(rows_left=rows)
    writer = threading.Thread(target=keep_writing, name="levelmill-progress", daemon=True)
    writer.start()
    try:
        yield published
    finally:
        ended.set()
        writer.join()
        write(None)


class _Lines:
    def __init__(self, total: int, before: int) -> None:
        self._total = total
        self._before = before
        self._pace = _Pace()
        self._due = 0.0

    def update(self, done: int) -> None:
        now = time.monotonic()
        self._pace.update(done)
        if now < self._due:
            return
        self._due = now + _SECONDS_BETWEEN_LINES
        line = f"{self._before + done:,} of {self._total:,} rows"
        if rate := self._pace.rate():
            line += f", {rate:,.2f} a second, {duration((self._total - self._before - done) / rate)} left"
        console.print(line)
