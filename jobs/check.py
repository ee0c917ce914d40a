"""The driver of `check`."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from ..actors.crew import Job
from ..actors.toolbox import make_tools
from ..actors.workers import Call
from ..corpus.store import Run
from ..methods.checking import Checking
from .driver import finish, first_pass, resumed_preset
from .pools import scoring_pools
from .settings import Layer, Settings, load_settings


def check(inputs: Sequence[str], output: str, flags: Layer, config: Path | Layer | None = None) -> Run:
    run = Run(output)
    settings = with_rewrites(load_settings(flags, config, resumed_preset(run)))
    first_pass(run, "check", inputs, settings, check_job(settings), roles=())
    return finish(run)


def with_rewrites(settings: Settings) -> Settings:
    column = settings.reading.simplified_column or "simplified"
    return settings.model_copy(
        update={"reading": settings.reading.model_copy(update={"simplified_column": column})}
    )


def check_job(settings: Settings) -> Job:
    return Job(scoring_pools(settings), partial(_checking, settings), settings.cluster, settings.limits)


def _checking(settings: Settings, pools: Mapping[str, Call]) -> Checking:
    return Checking(make_tools(pools, settings.cluster), settings, settings.target, settings.cluster.items)
