"""Redoing a finished run's failed rows. Retry N writes generation N of each shard that holds any."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import BaseModel

from ..rules.errors import UsageError
from ..rules.levels import Level
from ..rules.outcomes import Reason, Status
from .files import InputFile
from .manifest import Retry
from .planning import match_inputs, reread, stage
from .records import Record
from .settings import ReadSettings
from .shards import ROW_KEY, Shard
from .store import Run


class RetryPlan(BaseModel):
    asked: Retry
    shards: list[Shard]
    """Each one's staged input is its failed rows alone."""


def next_generation(run: Run) -> int:
    return 1 + sum(entry.name.startswith("plan/retry-") for entry in run.place.list("plan"))


def unfinished_retry(run: Run) -> RetryPlan | None:
    generation = next_generation(run) - 1
    if not generation or run.finished():
        return None
    return RetryPlan.model_validate_json(run.place.read(_file(generation)))


def plan_retry(run: Run, asked: Retry, inputs: Sequence[InputFile]) -> RetryPlan | None:
    """None if no row failed. The input is read again, since a result does not hold all of its row."""
    committed = run.committed()
    verdicts = zip(committed, run.tables(["status", "reason"], committed), strict=True)
    failed = {shard.name: shard for shard, table in verdicts if any(map(_failed, table.to_pylist()))}
    if not failed:
        return None
    plan, reading = run.stored_plan(), ReadSettings(**run.manifest().settings.get("reading", {}))
    staging = f"staged/000000-{uuid.uuid4().hex}"
    shards: list[Shard] = []

    def groups() -> Iterator[tuple[Shard, list[Record]]]:
        for planned, records in reread(plan, match_inputs(plan, inputs), reading, set(failed)):
            old = failed[planned.name]
            again = _failed_records(run, old, records)
            shards.append(Shard(old.name, len(again), asked.generation, staging, old.generation))
            yield shards[-1], again

    stage(run.place, groups())
    content = RetryPlan(asked=asked, shards=shards).model_dump_json().encode()
    run.place.create(_file(asked.generation), content)
    # Another driver may have planned first. Then its plan stands, and the run's end removes our staging.
    retry = RetryPlan.model_validate_json(run.place.read(_file(asked.generation)))
    if retry.asked.identity != asked.identity:
        raise UsageError(f"another command is retrying {run.url} with other settings; let it finish first")
    return retry


def left_to_do(run: Run, retry: RetryPlan) -> list[Shard]:
    newest = {shard.name: shard.generation for shard in run.committed()}
    return [shard for shard in retry.shards if newest.get(shard.name) == shard.replaces]


def _failed(row: dict[str, object]) -> bool:
    return row["status"] == Status.FAILED or row["reason"] == Reason.CRASHED


def _failed_records(run: Run, shard: Shard, records: Sequence[Record]) -> list[Record]:
    """One for each target that failed, so that a row's other targets keep their results."""
    by_place = {(record.source_file, record.source_row): record for record in records}
    return [
        replace(by_place[row["source_file"], row["source_row"]], target=Level[row["target_cefr"]])
        for row in run.table(shard, [*ROW_KEY, "status", "reason"]).to_pylist()
        if _failed(row)
    ]


def _file(generation: int) -> str:
    return f"plan/retry-{generation:02d}.json"
