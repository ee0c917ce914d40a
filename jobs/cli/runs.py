"""Commands that read a run."""

import json
from typing import Annotated

import typer

from ...rules.outcomes import Status
from . import options

commands = typer.Typer()


@commands.command()
def status(run: options.RunUrl, as_json: options.Json = False) -> None:
    """Show how far a run has got, and what came of its rows."""
    from ...corpus.store import Run
    from ..status import describe, run_status

    found = run_status(Run(run))
    typer.echo(json.dumps(found, indent=2) if as_json else describe(found))


@commands.command()
def export(
    run: options.RunUrl,
    output: options.ToFile,
    status: Annotated[
        list[str] | None, typer.Option(metavar="S", help=f"Only these rows: {', '.join(Status)}. Repeatable.")
    ] = None,
    tsar: Annotated[bool, typer.Option("--tsar", help="Write a TSAR shared task submission.")] = False,
) -> None:
    """Write a run's rows, in input order, to .jsonl, .csv, .xlsx, .parquet or .txt."""
    from ..export import export as write

    names = [name.strip() for listed in status or [] for name in listed.split(",")]
    if unknown := set(names) - set(Status):
        raise typer.BadParameter(
            f"{unknown.pop()!r} is not one of {', '.join(Status)}", param_hint="--status"
        )
    exported = write(run, output, [Status(name) for name in names], tsar)
    typer.echo(f"Wrote {exported.rows:,} rows to {output}.")
    if exported.fallbacks:
        typer.echo(f"{exported.fallbacks:,} of them have no rewrite and hold their source text.")
    if exported.unfinished:
        typer.echo("The run is not finished, so these are only the rows done so far.", err=True)
