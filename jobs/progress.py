"""Progress on standard error: a bar in a terminal, and otherwise a line now and then."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LINES = 30
_LOADING = "Loading models (the first run downloads and converts them)"

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def show_progress(total: int, before: int = 0) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the rows done since the start. `before` were done by earlier runs."""
    if not console.is_terminal:
        console.print(_LOADING)
        yield _Lines(total, before).update
        return
    columns = (
        "{task.description}",
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=console, transient=True, speed_estimate_period=600) as bar:
        task = bar.add_task(_LOADING, total=None, completed=before)
        yield lambda done: bar.update(task, description="Rows", total=total, completed=before + done)


def duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


class _Lines:
    def __init__(self, total: int, before: int) -> None:
        self._total = total
        self._before = before
        self._started: float | None = None
        self._due = 0.0

    def update(self, done: int) -> None:
        now = time.monotonic()
        self._started = self._started or now
        if now < self._due:
            return
        self._due = now + _SECONDS_BETWEEN_LINES
        line = f"{self._before + done:,} of {self._total:,} rows"
        if done and now > self._started:
            rate = done / (now - self._started)
            line += f", {rate:,.2f} a second, {duration((self._total - self._before - done) / rate)} left"
        console.print(line)
