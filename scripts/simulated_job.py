"""levelmill's runners, pools and store around the simulated engine."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
from levelmill.actors.crew import Job
from levelmill.actors.settings import ClusterSettings, PoolSettings
from levelmill.actors.toolbox import batched
from levelmill.actors.workers import BatchWorker, Call, Pool
from levelmill.corpus.inputs import find_inputs
from levelmill.corpus.records import Record
from levelmill.corpus.results import Outcome, Result, results_table
from levelmill.corpus.settings import ReadSettings
from levelmill.corpus.store import Run
from levelmill.models.engines.interface import Message, Reply, Request
from levelmill.rules.blocks import Check
from levelmill.rules.levels import Level, Rating
from levelmill.rules.outcomes import Status
from simulation import MAX_ROUNDS, Slots, accepted

SCRIPTS = Path(__file__).parent
sys.path.append(str(SCRIPTS.parent / "tests"))
os.environ["PYTHONPATH"] = str(SCRIPTS)  # Ray's workers import this module
os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "AWS_EC2_METADATA_DISABLED": "true"}

HARD = (
    "Although the city had anticipated considerable opposition, it ultimately authorised the construction "
    "of 400 additional homes adjacent to the river. Residents subsequently expressed grave reservations "
    "regarding congestion, and the council acknowledged that further consultation would be indispensable."
)
EASY = (
    "The city thought many people would be against it. But it agreed to build 400 more homes by the river. "
    "People then said they were worried about traffic. The council said it must talk with them again."
)


class Engine:
    def __init__(self, generate: Callable[[Request], Any]) -> None:
        self._generate = generate

    @classmethod
    async def simulated(cls, slots: int, mean: float, folder: Path) -> "Engine":
        engine = Slots(slots, mean, folder)
        return cls(lambda request: engine.generate(*divmod(request.seed, 10)))

    @classmethod
    async def instant(cls) -> "Engine":
        async def generate(request: Request) -> str:
            return EASY

        return cls(generate)

    async def call(self, operation: str, request: Request) -> Reply:
        return Reply(await self._generate(request), 250, 100)

    async def check(self) -> None: ...

    async def close(self) -> None: ...


class Scorer:
    def accepted(self, batch: list[tuple[str]]) -> list[bool]:
        return [accepted(text) for (text,) in batch]


class Rounds:
    """The bare loop: write, score, and write again until the draft is accepted."""

    def __init__(self, rounds: int, pools: Mapping[str, Call]) -> None:
        self._rounds = rounds
        self._write, self._accepted = pools["writer"], batched(pools["scorers"], "accepted", PoolSettings())

    async def process(self, record: Record) -> list[Result]:
        if record.unusable:
            return [Result(record, Level.B1, Outcome(Status.SKIPPED, record.unusable))]
        for round in range(1, self._rounds + 1):
            request = Request((Message("user", record.text or ""),), 200, seed=int(record.id) * 10 + round)
            reply = await self._write("generate", request)
            if await self._accepted(reply.text):
                break
        return [Result(record, Level.B1, Outcome(Status.ON_TARGET, simplified=reply.text, rounds=round))]

    def table(self, rows: Sequence[Result]) -> pa.Table:
        return results_table(rows)

    def trace(self, rows: Sequence[Result]) -> bytes:
        return b""


class InstantScorers:
    """Answers of the real shapes at no cost: the lexical ones are worked out once and remembered."""

    def __init__(self) -> None:
        from levelmill.actors.lexical import Lexical
        from levelmill.models.lexical_settings import LexicalSettings

        lexical = Lexical(LexicalSettings())
        for name in ("vocabulary", "analyse", "parse"):
            once = cache(lambda arguments, name=name: getattr(lexical, name)([arguments])[0])
            setattr(self, name, lambda batch, once=once: list(map(once, batch)))

    def level(self, batch: list[tuple[str]]) -> list[Rating]:
        return [Rating(Level.C1, 4.0) if text == HARD else Rating(Level.A2, 1.0) for (text,) in batch]

    def meaning(self, batch: list[Any]) -> list[float]:
        return [0.9] * len(batch)

    def check(self, batch: list[Any]) -> list[Check]:
        return [Check(0.0, ())] * len(batch)

    def guard(self, batch: list[Any]) -> list[None]:
        return [None] * len(batch)


def rounds_job(
    folder: Path,
    ray: str | None,
    replicas: int,
    slots: int,
    mean: float,
    rounds: int = MAX_ROUNDS,
    **cluster: Any,
) -> Job:
    """Like the gpu preset, a runner has twice as many items in flight as an engine has slots."""
    size = PoolSettings(cpus=0.25, max_replicas=replicas)
    pools = [
        Pool("writer", partial(Engine.simulated, slots, mean, folder), size, slots, leads=True),
        Pool("scorers", partial(BatchWorker.open, Scorer), PoolSettings()),
    ]
    return Job(pools, partial(Rounds, rounds), ClusterSettings(ray=ray, items=2 * slots, **cluster))


def instant_job(ray: str | None, method: str) -> Job:
    """The real `simplify`, prompts, cleaning and statuses included, with every model taken out."""
    from levelmill.jobs.settings import load_settings
    from levelmill.jobs.simplify import make_simplifier

    flags = {"preset": "cpu", "target": "B1", "method": method, "ray": ray}
    settings = load_settings(flags, {"cluster": {"items": 512}})
    scoring = [
        Pool(name, partial(BatchWorker.open, InstantScorers), PoolSettings())
        for name in ("scorers", "lexical")
    ]
    writer = Pool("writer", Engine.instant, PoolSettings(), 256, leads=True)
    return Job([writer, *scoring], partial(make_simplifier, settings), settings.cluster)


def planned_run(folder: Path, rows: int, shard_rows: int, url: str | None = None) -> Run:
    source = folder / "in.jsonl"
    with source.open("w") as lines:
        lines.writelines(f'{{"id": "{row}", "text": "{HARD}"}}\n' for row in range(rows))
    run = Run(url or str(folder / "run"))
    run.begin("simplify", {}, {})
    run.plan(find_inputs([str(source)]), ReadSettings(), shard_rows, 10**6)
    return run


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="levelmill-benchmark-") as folder:
        yield Path(folder)


def show(title: str, figures: Mapping[str, float]) -> None:
    print(f"{title}: " + ", ".join(f"{name} {value:,.3f}" for name, value in figures.items()), flush=True)
