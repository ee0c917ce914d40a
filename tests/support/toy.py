"""A tiny job whose engine misbehaves as its texts say, for testing runners and pools on real processes.

A row's text is `N WORD...`. With the word `once`, its fault happens only the first time.
"""

import asyncio
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pyarrow as pa
from levelmill.actors.batching import Batcher
from levelmill.actors.crew import Job, run_shards
from levelmill.actors.settings import ClusterSettings, LimitSettings, PoolSettings
from levelmill.actors.workers import BatchWorker, Pool
from levelmill.models.engines.interface import Reply
from levelmill.models.hub import PINS
from levelmill.rules.errors import Outage, UsageError

from support.runs import plan_run, write_rows


def strikes(fault, text, folder):
    if fault not in text.split():
        return False
    try:
        (folder / f"struck-{text}").touch(exist_ok="once" not in text)
    except FileExistsError:
        return False
    return True


class Engine:
    """Like vLLM, it does its work in a child process that can die while the actor lives."""

    @classmethod
    async def open(cls, folder, seconds):
        engine = cls()
        engine.folder, engine.seconds, engine.frozen = folder, seconds, False
        engine.child = await asyncio.create_subprocess_exec("cat", stdin=asyncio.subprocess.PIPE)
        (folder / f"engine-{os.getpid()}-{engine.child.pid}").touch()
        return engine

    async def call(self, operation, text):
        hit = partial(strikes, text=text, folder=self.folder)
        if hit("kill-replica"):
            os.kill(os.getpid(), signal.SIGKILL)
        if hit("stop-replica"):
            os.kill(os.getpid(), signal.SIGSTOP)
        if hit("end-engine"):
            self.child.stdin.close()  # it exits with status 0
            await self.child.wait()
        if hit("outage"):
            raise Outage("The engine is busy.")
        self.frozen |= hit("freeze")
        await asyncio.sleep(3600 if self.frozen else self.seconds)
        await self.check()
        with (self.folder / "calls").open("a") as calls:
            print(text.split()[0], os.getpid(), file=calls)
        return Reply(text.split()[0], 7, 3)

    async def check(self):
        if self.child.returncode is not None:
            raise Outage("The engine has died.")

    async def close(self):
        self.child.stdin.close()
        await self.child.wait()


async def fail_to_load():
    """As vLLM does, whose core logs the cause."""
    await asyncio.to_thread(
        subprocess.run, [sys.executable, "-c", "raise ValueError('Free memory is 3 GiB')"]
    )
    raise UsageError("Engine core initialization failed.")


class Surroundings:
    def read(self, names):
        return [os.environ.get(name) or PINS.get(name) for name in names]


class Scorer:
    def __init__(self, folder):
        self.folder, self.broken = folder, False

    def probe(self):
        self.score([("0",)])

    def score(self, batch):
        self.broken |= any(strikes("break-scorer", text, self.folder) for (text,) in batch)
        if self.broken:
            raise RuntimeError("CUDA error: an illegal memory access was encountered")
        return [1 // ("bad-score" not in text) for (text,) in batch]


class Work:
    def __init__(self, folder, pools):
        self.folder, self.pools = folder, pools
        self.score = Batcher(partial(pools.get("scorers", _no_scorer), "score"), 16, 1)

    async def process(self, record):
        if record.unusable:
            return [{"status": "skipped", "reason": record.unusable, "text": None}]
        if strikes("kill-runner", record.text, self.folder):
            os.kill(os.getpid(), signal.SIGKILL)
        if strikes("stop-runner", record.text, self.folder):
            os.kill(os.getpid(), signal.SIGSTOP)
        if strikes("fail", record.text, self.folder):
            await asyncio.sleep(0.02)
            return [{"status": "failed", "reason": "empty_reply", "text": None}]
        if strikes("raise", record.text, self.folder):
            raise KeyError("a bug")
        await self.score(record.text)
        reply = await self.pools["writer"]("generate", record.text)
        return [{"status": "on_target", "reason": None, "text": reply.text}]

    def table(self, rows):
        return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(["status", "reason", "text"], pa.string())))

    def trace(self, rows):
        return "".join(f"{row['text']}\n" for row in rows).encode()


async def _no_scorer(operation, batch):
    return batch


def toy_run(folder, rows, faults=None, shard_rows=4):
    texts = [f"{number} {(faults or {}).get(number, '')}".strip() for number in range(rows)]
    source = write_rows(folder / "in.jsonl", [{"text": text} for text in texts])
    return plan_run(folder / "run", source, shard_rows=shard_rows)[0]


def toy_job(folder, seconds=0.01, writer=None, scorers=None, limits=None, **cluster):
    pools = [
        Pool("writer", partial(Engine.open, folder, seconds), PoolSettings(**writer or {}), 4, leads=True)
    ]
    if scorers is not None:
        scorer = partial(BatchWorker.open, Scorer, folder, probe=Scorer.probe)
        pools.append(Pool("scorers", scorer, PoolSettings(**scorers)))
    settings = ClusterSettings(**{"items": 6} | cluster)
    return Job(pools, partial(Work, folder), settings, LimitSettings(**limits or {}))


async def work(job, run):
    await run_shards(job, run, run.pending(), lambda done: None)


def delivered(run):
    """Each row's number, or the reason it has none."""
    return [row["reason"] or int(row["text"]) for table in run.tables() for row in table.to_pylist()]


def calls(folder):
    """The row and the replica's process of each call that was answered."""
    path = folder / "calls"
    return [tuple(map(int, line.split())) for line in path.read_text().splitlines()] if path.exists() else []


def engines(folder):
    return len(list(folder.glob("engine-*")))


if __name__ == "__main__":
    from support import toy  # by this name, so that workers can import it

    where, address, gpus = Path(sys.argv[1]), sys.argv[2], float(sys.argv[3])
    endless = toy.toy_job(where, 0.2, writer={"gpus": gpus}, ray=address, lease=10)
    asyncio.run(toy.work(endless, toy.toy_run(where, 10_000, shard_rows=100)))
