"""Runs a method over benchmark items with real pools, and counts what it cost. Shared by the benchmarks."""

import asyncio
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from levelmill.actors.crew import open_pools
from levelmill.corpus.records import Record
from levelmill.corpus.results import Outcome
from levelmill.jobs.settings import Settings
from levelmill.jobs.simplify import simplify_job
from levelmill.rules.levels import Level

DATA = Path(os.environ.get("LEVELMILL_DATA", "public-data"))


@dataclass(frozen=True)
class Measured:
    outcomes: list[Outcome]
    cpu_seconds: float
    """Without loading the models, but with reading the shared examples."""
    peak_bytes: int


def read_items(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def records_of(items: Sequence[dict[str, Any]]) -> list[Record]:
    return [
        Record("items", row, item["text_id"], item["original"], target=Level.parse(item["target_cefr"]))
        for row, item in enumerate(items, 1)
    ]


def processes() -> list[psutil.Process]:
    """This one and the engines that it started."""
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def cpu_seconds() -> float:
    return sum(sum(each.cpu_times()[:2]) for each in processes())


async def measure(settings: Settings, records: Sequence[Record]) -> Measured:
    job, peak = simplify_job(settings), 0
    async with open_pools(job.pools, job.cluster) as pools:
        work, spent = job.make_work(pools), cpu_seconds()
        results = asyncio.gather(*map(work.process, records))
        while not results.done():
            await asyncio.wait([results], timeout=1)
            peak = max(peak, sum(each.memory_info().rss for each in processes()))
        return Measured([result.outcome for (result,) in results.result()], cpu_seconds() - spent, peak)
