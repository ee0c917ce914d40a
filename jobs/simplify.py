"""The driver of `simplify`: plan the shards, run those that are left, sum up."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from ..actors.crew import Job, run_shards
from ..actors.toolbox import make_tools
from ..actors.workers import Call
from ..corpus.inputs import find_inputs
from ..corpus.readers import check_input
from ..corpus.store import Plan, Run
from ..corpus.tally import tally_run
from ..methods.catalogue import find_method
from ..methods.simplifier import Simplifier
from ..rules.errors import UsageError
from .identity import identity, recorded
from .pools import engine_pools, model_revisions, scoring_pools
from .progress import console, show_progress
from .settings import Layer, Settings, load_settings


def simplify(inputs: Sequence[str], output: str, flags: Layer, config: Path | None = None) -> Run:
    run = Run(output)
    settings = load_settings(flags, config, run.manifest().settings.get("preset") if run.exists() else None)
    job = simplify_job(settings)
    try:
        plan = _plan(run, inputs, settings)
        if pending := run.pending():
            run.record_models(model_revisions(settings, find_method(settings.method).roles))
            before = plan.rows - sum(shard.rows for shard in pending)
            if before:
                console.print(f"Resuming: {before:,} of {plan.rows:,} rows are done.")
            with show_progress(plan.rows, before) as on_progress:
                asyncio.run(run_shards(job, run, pending, on_progress))
    except UsageError:
        run.abandon()
        raise
    if not run.finished():
        run.finish(tally_run(run).as_dict())
    return run


def simplify_job(settings: Settings) -> Job:
    pools = [*engine_pools(settings, find_method(settings.method).roles), *scoring_pools(settings)]
    return Job(pools, partial(make_simplifier, settings), settings.cluster)


def make_simplifier(settings: Settings, pools: Mapping[str, Call]) -> Simplifier:
    return Simplifier(make_tools(pools, settings.cluster), settings, settings.target, settings.cluster.items)


def _plan(run: Run, inputs: Sequence[str], settings: Settings) -> Plan:
    files = find_inputs(inputs, exclude=run.url)
    check_input(files[0], settings.reading)
    run.begin("simplify", recorded(settings), identity(settings))
    plan = run.plan(files, settings.reading, settings.shards.rows, settings.shards.characters)
    if plan.rows_without_target and not settings.target:
        raise UsageError(
            f"Give --target: {plan.rows_without_target:,} rows have no target_cefr of their own."
        )
    for note in plan.notes:
        console.print(note)
    return plan
