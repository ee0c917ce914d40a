"""`levelmill simplify`."""

import sys
from typing import Annotated, Any

import typer

from ...rules.errors import UsageError
from . import options
from .flags import JOB_FLAGS, RUN_FLAGS, taking
from .runs import show_finished
from .unresumable import all_or_nothing

commands = typer.Typer()

_INPUTS = "Files, folders or globs: local, s3:// or hf://. With none, or -, standard input."


@commands.command()
@taking(JOB_FLAGS | RUN_FLAGS)
def simplify(
    inputs: Annotated[list[str] | None, typer.Argument(metavar="INPUT...", help=_INPUTS)] = None,
    output: Annotated[
        str | None,
        typer.Option("-o", "--output", metavar="RUN", help="A folder or s3:// prefix for the run."),
    ] = None,
    text: Annotated[
        list[str] | None,
        typer.Option("--text", metavar="TEXT", help="Rewrite this and print it. Repeatable."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON: the rows, or a run's status.")] = False,
    retry_failed: options.RetryFailed = False,
    **flags: Any,
) -> None:
    """Rewrite every row to a level. The same command again resumes."""
    if inputs and inputs != ["-"]:
        if text:
            raise UsageError("Give either INPUT or --text, not both.")
        if output is None:
            raise UsageError("Give -o, a folder or s3:// prefix for the run.")
        from .. import simplify as driver

        run = driver.simplify(inputs, output, options.flags_in(flags), flags["config"], retry_failed)
        show_finished(run, output, as_json)
        return
    if not inputs and not text and (sys.stdin is None or sys.stdin.isatty()):
        raise UsageError("Give INPUT and -o, or --text.")
    stored = {"output": output, "retry_failed": retry_failed} | {name: flags[name] for name in RUN_FLAGS}
    if given := next((name for name, value in stored.items() if value), None):
        raise UsageError(
            f"--{given.replace('_', '-')} needs INPUT files; --text and standard input only print."
        )
    from ..printing import print_simplified

    with all_or_nothing("The result"):
        print_simplified(text or None, options.flags_in(flags), flags["config"], as_json)
