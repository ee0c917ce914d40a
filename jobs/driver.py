"""What the drivers of all resumable commands share: plan the shards, and run those that are left."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ..actors.crew import Job, run_shards
from ..corpus.inputs import find_inputs
from ..corpus.readers import check_input
from ..corpus.store import Plan, Run
from ..rules.errors import UsageError
from .progress import console, show_progress
from .settings import Settings


def resumed_preset(run: Run) -> str | None:
    return run.manifest().settings.get("preset") if run.exists() else None


@contextmanager
def planned(
    run: Run,
    command: str,
    inputs: Sequence[str],
    settings: Settings,
    recorded: Mapping[str, Any],
    identity: Mapping[str, Any],
) -> Iterator[Plan]:
    """A new run that is refused before its first commit is removed, so the corrected command can reuse -o."""
    files = find_inputs(inputs, exclude=run.url)
    check_input(files[0], settings.reading)
    try:
        run.begin(command, recorded, identity)
        plan = run.plan(files, settings.reading, settings.shards.rows, settings.shards.characters)
        for note in plan.notes:
            console.print(note)
        yield plan
    except UsageError:
        run.abandon()
        raise


def work_through(run: Run, job: Job) -> None:
    """Returns once every shard of `run` is committed."""
    pending = run.pending()
    if not pending:
        return
    total = sum(shard.rows for shard in run.shards())
    before = total - sum(shard.rows for shard in pending)
    if before:
        console.print(f"Resuming: {before:,} of {total:,} rows are done.")
    with show_progress(total, before) as on_progress:
        asyncio.run(run_shards(job, run, pending, on_progress))
