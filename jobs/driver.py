"""What the drivers of all resumable commands share: plan the shards, and run those that are left."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..actors.crew import Job, run_shards
from ..actors.first_items import FAILURES_TO_STOP
from ..actors.toolbox import LEXICAL
from ..corpus.inputs import find_inputs
from ..corpus.ledger import Ledger
from ..corpus.readers import check_input
from ..corpus.store import Run, Shard
from ..methods.tools import Role
from ..models.hub import pinned
from ..rules.errors import UsageError
from .identity import identity, recorded
from .pools import model_revisions, served_models
from .progress import console, publish_progress, show_progress
from .settings import Settings
from .waiting import run_to_end


def resumed_preset(run: Run) -> str | None:
    """Every command asks this before it writes to a run."""
    if not run.exists():
        return None
    run.refuse_if_outdated()
    return run.manifest().settings.get("preset")


def first_pass(
    run: Run, command: str, inputs: Sequence[str], settings: Settings, job: Job, roles: Sequence[Role]
) -> None:
    """For work that has a target. `roles` are the language models that it calls.

    A new run that is refused before its first commit is removed, so the corrected command can reuse -o.
    """
    files = find_inputs(inputs, exclude=run.url)
    check_input(files[0], settings.reading)
    if not run.exists():
        model_revisions(settings, roles)  # a wrong name or token is found before the corpus is staged
    unused = {"engine": None} if command == "check" else {}
    try:
        run.begin(command, recorded(settings) | unused, identity(settings) | unused)
        plan = run.plan(files, settings.reading, settings.shards.rows, settings.shards.characters)
        for note in plan.notes:
            console.print(note)
        if plan.rows_without_target and not settings.target:
            raise UsageError(f"Give --target: {plan.rows_without_target:,} rows have no target_cefr.")
        if run.pending():
            with pinned(run.manifest().models):
                run.record_models(model_revisions(settings, roles) | served_models(settings, roles))
        work_through(run, job)
    except UsageError:
        run.abandon()
        raise


def work_through(run: Run, job: Job, retrying: Sequence[Shard] | None = None) -> None:
    """Returns once every shard of `run`, or of a retry, is committed."""
    pending = run.pending() if retrying is None else retrying
    if not pending:
        return
    left = sum(shard.rows for shard in pending)
    total = run.stored_plan().rows if retrying is None else left
    if left < total:
        console.print(f"Resuming: {total - left:,} of {total:,} rows are done.")
    ledger, models = Ledger(run, run.committed()), any(pool.name != LEXICAL for pool in job.pools)
    # Failures say nothing new of a writer that has proved itself, or of rows that have failed before.
    proved = ledger.tally.delivered_by_round.total() > (1 - job.limits.failed_share) * FAILURES_TO_STOP
    if proved or retrying is not None:
        job = replace(job, limits=job.limits.model_copy(update={"failed_share": 1}))
    manifest = run.manifest()
    with (
        pinned(manifest.retries[-1].models if retrying else manifest.models),
        publish_progress(ledger, left) as published,
        show_progress(total, total - left, models) as show,
    ):

        def on_progress(done: int) -> None:
            show(done)
            published.update(done)

        run_to_end(run_shards(job, run, pending, on_progress, published.committed.append))


def finish(run: Run) -> Run:
    if not run.finished():
        run.finish(summarise(run))
    return run


def summarise(run: Run) -> dict[str, Any]:
    ledger = Ledger(run, run.committed())
    return {**ledger.tally.as_dict(), "seconds": ledger.seconds}
