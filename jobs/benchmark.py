"""`levelmill benchmark`: runs the preset on sample text, and says how fast it is and what holds it back."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, cycle
from pathlib import Path

from ..actors.crew import Job, open_pools
from ..actors.failures import together
from ..actors.metering import Meter
from ..corpus.records import Record
from ..rules.errors import UsageError
from .progress import LOADING, console, duration
from .settings import Layer, load_settings
from .simplify import simplify_job
from .waiting import run_to_end

# The first rows all begin together, so this share of the time is not measured.
_WARM_UP = 0.25
_LOOKS = 600
_FULL_ENOUGH = 0.9


@dataclass(frozen=True, slots=True)
class Speed:
    start_up_seconds: float
    paragraphs_an_hour: float
    statuses: dict[str, int]
    engine_full: float
    """The share of the time for which the writer had all the requests that it can use."""
    waiting: dict[str, float]
    """The mean number of requests or texts in each pool."""
    held_back_by: str


def benchmark(flags: Layer, config: Path | Layer | None, minutes: float) -> Speed:
    job = simplify_job(load_settings({**flags, "target": flags.get("target") or "B1"}, config))
    console.print(LOADING)
    return run_to_end(_measure(job, 60 * minutes))


def _paragraphs() -> Iterator[Record]:
    """With new numbers in every sentence, so that no cache makes the work look lighter than it is."""
    texts, chance = Path(__file__).with_name("sample.txt").read_text("utf-8").split("\n\n"), random.Random(0)
    for row, text in zip(count(1), cycle(texts)):
        yield Record("sample", row, str(row), text.strip().format(*chance.sample(range(12, 1000), 3)))


async def _measure(job: Job, seconds: float) -> Speed:
    paragraphs, statuses, loads = _paragraphs(), Counter[str](), []
    async with open_pools(job.pools, job.cluster) as pools, together() as group:
        start_up, meter = time.monotonic() - job.began, Meter(pools)
        work = job.make_work(meter.pools)
        console.print(f"Running for {duration(seconds)}.")

        async def keep_working() -> None:
            for record in paragraphs:
                statuses.update(result.outcome.status for result in await work.process(record))

        workers = [group.create_task(keep_working()) for _ in range(job.cluster.items)]
        await asyncio.sleep(_WARM_UP * seconds)
        statuses.clear()
        began = time.monotonic()
        while (measured := time.monotonic() - began) < (1 - _WARM_UP) * seconds:
            loads.append(meter.read({}).load)
            await asyncio.sleep(seconds / _LOOKS)
        for worker in workers:
            worker.cancel()
    if not statuses:
        raise UsageError("No paragraph was finished in that time; raise --minutes.")
    return Speed(start_up, 3600 * statuses.total() / measured, dict(statuses), *_bottleneck(job, loads))


def _bottleneck(job: Job, loads: Sequence[Mapping[str, int]]) -> tuple[float, dict[str, float], str]:
    waiting = {pool.name: sum(load[pool.name] for load in loads) / len(loads) for pool in job.pools}
    writer = next((pool for pool in job.pools if pool.leads), None)
    if writer is None:
        return 0, waiting, max(waiting, key=waiting.__getitem__)
    # A runner keeps twice as many items as fill its engine.
    enough = min(writer.concurrency, job.cluster.items / 2)
    full = sum(load[writer.name] >= enough for load in loads) / len(loads)
    others = [name for name in waiting if name != writer.name]
    return full, waiting, writer.name if full >= _FULL_ENOUGH else max(others, key=waiting.__getitem__)


def describe(speed: Speed) -> str:
    done = sum(speed.statuses.values())
    lines = {
        "start-up": duration(speed.start_up_seconds),
        "paragraphs an hour": f"{speed.paragraphs_an_hour:,.0f}, from {done:,}",
        **{f"  {status}": f"{rows / done:.0%}" for status, rows in speed.statuses.items()},
        "engine full": f"{speed.engine_full:.0%} of the time",
        "in each pool": ", ".join(f"{name} {mean:.1f}" for name, mean in speed.waiting.items()),
        "held back by": f"the {speed.held_back_by} pool",
    }
    return "\n".join(f"{label:<20}{text}" for label, text in lines.items())
