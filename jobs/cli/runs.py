"""Commands that read a run."""

import json
import shlex
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from ...rules.outcomes import Status
from . import options

if TYPE_CHECKING:
    from ...corpus.store import Run

commands = typer.Typer()

_STATUS = f"Only these: {', '.join(Status)}; for pairs kept, rejected, mined. Repeatable."


@commands.command()
def status(run: options.RunUrl, as_json: options.Json = False) -> None:
    """Show how far a run has got, and what came of its rows."""
    from ...corpus.store import Run
    from ..status import describe, run_status

    found = run_status(Run(run))
    typer.echo(json.dumps(found, indent=2) if as_json else describe(found))


@commands.command()
def report(run: options.RunUrl) -> None:
    """Write RUN/report.html: a run's yield, levels and cost, and a sample of its rows."""
    from ...corpus.store import Run
    from ..report import write_report

    typer.echo(write_report(Run(run)))


@commands.command()
def export(
    run: options.RunUrl,
    output: Annotated[str, Option("-o", "--output", metavar="FILE", help="With no ending, a folder.")],
    status: Annotated[list[str] | None, Option(metavar="S", help=_STATUS)] = None,
    min_share: Annotated[
        float, Option(metavar="0..1", help="Only rows with this share of their words at the level.")
    ] = 0,
    max_risk: Annotated[
        float | None, Option(metavar="0..1", help="Only rows, or parts, whose risk is at most this.")
    ] = None,
    by: Annotated[str, Option(metavar="document|part", help="What a row of the export is.")] = "document",
    review: Annotated[
        bool, Option("--review", help="Every part beside its source and its doubt, riskiest first.")
    ] = False,
    tsar: Annotated[bool, Option("--tsar", help="Write a TSAR shared task submission.")] = False,
) -> None:
    """Write a run's rows to .jsonl, .csv, .xlsx, .parquet or .txt, or its documents to a folder."""
    from ..export import Choice
    from ..export import export as write

    exported = write(run, output, Choice.of(status or (), min_share, by, max_risk), tsar, review)
    files = "" if exported.files is None else f"{exported.files:,} files in "
    typer.echo(f"Wrote {exported.rows:,} {'parts' if review or by == 'part' else 'rows'} to {files}{output}.")
    if exported.fallbacks:
        typer.echo(f"{exported.fallbacks:,} of them have no rewrite and hold their source text.")
    if exported.unfinished:
        typer.echo("The run is not finished, so these are only the rows done so far.", err=True)


def show_finished(run: "Run", name: str, as_json: bool) -> None:
    """What `simplify` and `check` end with. It also writes the report."""
    from ..report import write_report
    from ..status import before_and_after, describe, run_status

    page = write_report(run)
    if as_json:
        typer.echo(json.dumps(run_status(run), indent=2))
        return
    typer.echo(describe(run_status(run)))
    typer.echo(before_and_after(run))
    typer.echo(f"\nReport: {page}\nAll rows: levelmill export {shlex.quote(name)} -o results.csv")
