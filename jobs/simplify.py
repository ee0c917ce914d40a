"""The driver of `simplify`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..actors.crew import Job
from ..actors.toolbox import make_tools
from ..actors.workers import Call
from ..corpus.store import Run
from ..methods.catalogue import find_method
from ..methods.prompts import check_prompts
from ..methods.simplifier import Simplifier
from ..rules.errors import UsageError
from .driver import finish, first_pass, resumed_preset, work_through
from .pools import engine_pools, scoring_pools
from .retry import begin_retry
from .settings import Layer, Settings, load_settings


def simplify(
    inputs: Sequence[str],
    output: str,
    flags: Layer,
    config: Path | Layer | None = None,
    retry_failed: bool = False,
) -> Run:
    run = Run(output)
    settings = load_settings(flags, config, resumed_preset(run))
    job = simplify_job(settings)
    if retry_failed:
        shards, settings = begin_retry(run, inputs, settings)
        work_through(run, replace(job, make_work=partial(make_simplifier, settings)), shards)
    else:
        first_pass(run, "simplify", inputs, settings, job, find_method(settings.method).roles)
    return finish(run)


def simplify_job(settings: Settings) -> Job:
    if settings.reading.simplified_column:
        raise UsageError("simplified_column is for `check`; leave it out")
    check_prompts(settings.prompts)
    pools = [*engine_pools(settings, find_method(settings.method).roles), *scoring_pools(settings)]
    return Job(pools, partial(make_simplifier, settings), settings.cluster, settings.limits)


def make_simplifier(settings: Settings, pools: Mapping[str, Call]) -> Simplifier:
    return Simplifier(make_tools(pools, settings.cluster), settings, settings.target, settings.cluster.items)
