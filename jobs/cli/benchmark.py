"""`levelmill benchmark`."""

import json
from dataclasses import asdict
from typing import Annotated, Any

import typer

from . import options
from .flags import JOB_FLAGS, taking
from .unresumable import all_or_nothing

commands = typer.Typer()

_FLAGS = ("target", "method", "max_rounds", "preset", "config", "model", "endpoint", "ray")


@commands.command()
@taking({name: JOB_FLAGS[name] for name in _FLAGS})
def benchmark(
    minutes: Annotated[
        float, typer.Option(metavar="M", min=0.01, help="How long to run, once the models are loaded.")
    ] = 5,
    as_json: options.Json = False,
    **flags: Any,
) -> None:
    """Check this machine: run the preset on sample text, and say what holds it back."""
    from .. import benchmark as driver

    with all_or_nothing("The result"):
        speed = driver.benchmark(options.flags_in(flags), flags["config"], minutes)
    typer.echo(json.dumps(asdict(speed), indent=2) if as_json else driver.describe(speed))
