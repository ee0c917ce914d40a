"""A running tally in progress.json, so that a look at a large run need not read every shard.

It is only a cache. The committed shards are the truth, and whatever it lacks is read from them.
"""

import time
from collections.abc import Sequence
from itertools import groupby

from pydantic import BaseModel

from .store import PROGRESS, Run, Shard
from .tally import Tally, tally_shards

# Drivers write far more often than this. It allows for two machines' clocks to differ a little.
_LIVE_SECONDS = 90


class Progress(BaseModel):
    tally: Tally = Tally()
    counted: list[tuple[int, int, int]] = []
    """The shards in the tally: the first and last numbers of each stretch, and its generation."""
    seconds: float = 0
    """Spent on the run by all its commands."""
    rows_per_second: float | None = None
    rows_left: int | None = None
    """Of the command that is at work. None once it has ended."""
    written: float = 0

    @property
    def live(self) -> bool:
        return self.rows_left is not None and time.time() - self.written < _LIVE_SECONDS

    def generations(self) -> dict[int, int]:
        return {n: generation for first, last, generation in self.counted for n in range(first, last + 1)}


def read_progress(run: Run) -> Progress:
    try:
        return Progress.model_validate_json(run.place.read(PROGRESS))
    except (FileNotFoundError, ValueError):
        return Progress()


class Ledger:
    def __init__(self, run: Run, committed: Sequence[Shard]) -> None:
        self._run = run
        progress = read_progress(run)
        self.tally, self.seconds, self._counted = progress.tally, progress.seconds, progress.generations()
        current = {int(shard.name): shard.generation for shard in committed}
        if any(current.get(number) != generation for number, generation in self._counted.items()):
            self.tally, self._counted = Tally(), {}
        self.add([shard for shard in committed if int(shard.name) not in self._counted])

    def add(self, shards: Sequence[Shard]) -> None:
        shards = [shard for shard in shards if self._counted.get(int(shard.name)) != shard.generation]
        replaced = [Shard(shard.name, 0, shard.replaces) for shard in shards if shard.replaces is not None]
        self.tally = self.tally + tally_shards(self._run, shards) - tally_shards(self._run, replaced)
        self._counted.update((int(shard.name), shard.generation) for shard in shards)

    def write(self, rows_per_second: float | None = None, rows_left: int | None = None) -> None:
        progress = Progress(
            tally=self.tally,
            counted=self._stretches(),
            seconds=round(self.seconds, 1),
            rows_per_second=rows_per_second,
            rows_left=rows_left,
            written=time.time(),
        )
        self._run.place.replace(PROGRESS, progress.model_dump_json().encode())

    def _stretches(self) -> list[tuple[int, int, int]]:
        ranked = enumerate(sorted(self._counted.items()))
        stretches = []
        for (_, generation), group in groupby(ranked, lambda item: (item[1][0] - item[0], item[1][1])):
            numbers = [number for _, (number, _) in group]
            stretches.append((numbers[0], numbers[-1], generation))
        return stretches
