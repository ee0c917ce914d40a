"""`levelmill check`."""

from typing import Annotated, Any

import typer

from . import options
from .flags import JOB_FLAGS, RUN_FLAGS, taking
from .runs import show_finished

commands = typer.Typer()

_FOR_A_WRITER = ("method", "max_rounds", "model", "endpoint", "max_tokens", "rows")
CHECK_FLAGS = {
    "simplified_column": Annotated[str | None, typer.Option(metavar="C", help="Default: simplified.")]
} | {name: flag for name, flag in (JOB_FLAGS | RUN_FLAGS).items() if name not in _FOR_A_WRITER}


@commands.command()
@taking(CHECK_FLAGS)
def check(inputs: options.Inputs, output: options.ToRun, as_json: options.Json = False, **flags: Any) -> None:
    """Judge rewrites that you already have, with no language model. The same command again resumes."""
    from .. import check as driver

    show_finished(driver.check(inputs, output, options.flags_in(flags), flags["config"]), output, as_json)
