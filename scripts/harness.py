"""Runs a method over benchmark items with real pools, and counts what it cost. Shared by the benchmarks."""

import asyncio
import hashlib
import json
import os
import pickle
import shelve
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil
from levelmill.actors.crew import open_pools
from levelmill.actors.workers import Call
from levelmill.corpus.records import Record
from levelmill.corpus.results import Outcome
from levelmill.jobs.settings import Settings
from levelmill.jobs.simplify import simplify_job
from levelmill.methods.tools import Role
from levelmill.models.engines.interface import Reply, Request
from levelmill.rules.levels import Level

DATA = Path(os.environ.get("LEVELMILL_DATA", "public-data"))


@dataclass(frozen=True)
class Measured:
    """Seconds leave out loading the models, except one that is loaded on demand."""

    outcomes: list[Outcome]
    calls: int
    cached_calls: int
    """Answered from the cache, so their generation is missing from the seconds."""
    seconds: float
    cpu_seconds: float


def read_items(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def records_of(items: Sequence[dict[str, Any]]) -> list[Record]:
    return [
        Record("items", row, item["text_id"], item["original"], target=Level.parse(item["target_cefr"]))
        for row, item in enumerate(items, 1)
    ]


def measure(
    settings: Settings, records: Sequence[Record], cache: Path | None = None, reuse_replies: bool = False
) -> Measured:
    """With `cache`, a finished measurement is kept there and never repeated; delete it when the code changes.

    Every reply is kept there too, and `reuse_replies` answers a request that was seen before from it.
    """
    if cache is None:
        return asyncio.run(_measure(settings, records, {}, False))
    cache.mkdir(parents=True, exist_ok=True)
    kept = cache / f"{settings.method}-{_digest(settings.model_dump_json(), records)}.pickle"
    if not kept.exists():
        with shelve.open(cache / "replies") as replies:
            kept.write_bytes(pickle.dumps(asyncio.run(_measure(settings, records, replies, reuse_replies))))
    return pickle.loads(kept.read_bytes())


def cpu_seconds() -> float:
    """Of this process and the engines that it started."""
    process = psutil.Process()
    return sum(sum(each.cpu_times()[:2]) for each in [process, *process.children(recursive=True)])


async def _measure(settings: Settings, records: Sequence[Record], replies: Any, reuse: bool) -> Measured:
    job, cached = simplify_job(settings), []

    def remembering(role: Role, call: Call) -> Call:
        model = (settings.engine if role == Role.WRITER else getattr(settings, role)).model

        async def generate(operation: str, request: Request) -> Reply:
            key = _digest(model, request if request.temperature else replace(request, seed=0))
            cached.append(reuse and key in replies)
            if not cached[-1]:
                replies[key] = await call(operation, request)
            return replies[key]

        return generate

    async with open_pools(job.pools, job.cluster) as pools:
        engines = {role: remembering(role, pools[role]) for role in Role if role in pools}
        work = job.make_work(pools | engines)
        started, spent = time.perf_counter(), cpu_seconds()
        results = await asyncio.gather(*map(work.process, records))
        seconds, spent = time.perf_counter() - started, cpu_seconds() - spent
    return Measured([result.outcome for (result,) in results], len(cached), sum(cached), seconds, spent)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
