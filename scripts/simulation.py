"""A SIMULATED engine and scorer for the cluster benchmarks. No model runs here.

It needs only the standard library, so that the peers' environments can use it too.
"""

import asyncio
import math
import os
import random
import time
from pathlib import Path

MAX_ROUNDS = 6


def rounds_needed(item: int) -> int:
    return random.Random(item).randint(1, MAX_ROUNDS)


def latency(item: int, round: int, mean: float) -> float:
    """Log-normal, as reply lengths are: the slowest 1% take ten times as long as the fastest 1%."""
    return mean * random.Random(item * 10 + round).lognormvariate(-0.125, 0.5)


def draft(item: int, round: int) -> str:
    return f"{item} {round} " + "A short sentence of a paragraph. " * 12


def accepted(text: str) -> bool:
    item, round, _ = text.split(" ", 2)
    return int(round) >= rounds_needed(int(item))


class Slots:
    """Answers a fixed number of requests at a time, and notes when each slot was in use."""

    def __init__(self, slots: int, mean: float, folder: Path) -> None:
        self._slots, self._mean = asyncio.Semaphore(slots), mean
        self._log = (folder / f"slots-{os.getpid()}").open("a", buffering=1)

    async def generate(self, item: int, round: int) -> str:
        if self._mean:
            async with self._slots:
                began, seconds = time.time(), latency(item, round, self._mean)
                await asyncio.sleep(seconds)
                self._log.write(f"{began} {began + seconds} {round}\n")
        return draft(item, round)


def usage(folder: Path, slots: int) -> dict[str, float]:
    """`steady` is from when every engine has had work until the last item begins. `whole` adds the rest."""
    logs = [[tuple(map(float, line.split())) for line in path.open()] for path in folder.glob("slots-*")]
    calls = [call for log in logs for call in log]
    first, last = min(call[0] for call in calls), max(call[1] for call in calls)
    all_up = max(min(call[0] for call in log) for log in logs if log)
    last_begun = max(began for began, _, round in calls if round == 1)

    def share(start: float, end: float) -> float:
        busy = sum(max(0.0, min(end, ended) - max(start, began)) for began, ended, _ in calls)
        return busy / (slots * (end - start)) if end > start else math.nan

    items = sum(round == 1 for _, _, round in calls)
    return {
        "steady": share(all_up, last_begun),
        "steady seconds": last_begun - all_up,
        "whole": share(first, last),
        "items a second": items / (last - first),
    }
