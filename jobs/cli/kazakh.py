"""`levelmill pairs` and `levelmill morphology`."""

import json
import shlex
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from . import options
from .flags import JOB_FLAGS, RUN_FLAGS, taking
from .unresumable import all_or_nothing

if TYPE_CHECKING:
    from ...corpus.store import Run

commands = typer.Typer()

_READING = ("config", "limit", "text_column", "id_column", "rows", "encoding")
_WRITING = ("preset", "model", "endpoint", "ray", "max_gpus", "max_hours", "max_tokens", "shard_size")

WORD_FLAGS = {name: JOB_FLAGS[name] for name in _READING} | {
    "stems": Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Stems to add, one a line or a Hunspell .dic. Repeatable."),
    ],
}
PAIR_FLAGS = {
    "max_pairs": Annotated[
        int | None, Option(metavar="N", help="Stop at N kept pairs. It may be raised later.")
    ],
    "exclude": Annotated[
        list[str] | None, Option(metavar="FILE", help="A test set whose sentences stay out. Repeatable.")
    ],
    "instructions": Annotated[
        str | None, Option(metavar="kk|en", help="The prompt's language (default kk).")
    ],
    "max_rounds": Annotated[int | None, Option(metavar="N", help="Attempts for each sentence (default 3).")],
} | {name: (JOB_FLAGS | RUN_FLAGS)[name] for name in _WRITING}


@commands.command()
@taking(PAIR_FLAGS | WORD_FLAGS)
def pairs(
    inputs: options.Inputs,
    output: options.ToRun,
    mine_only: Annotated[bool, Option("--mine-only", help="Stop before any model.")] = False,
    as_json: options.Json = False,
    **flags: Any,
) -> None:
    """Mine complex Kazakh sentences and simplify them into training pairs. The same command resumes."""
    from ..pairs import driver

    show_pairs(
        driver.pairs(inputs, output, options.flags_in(flags), flags["config"], mine_only), output, as_json
    )


def show_pairs(run: "Run", output: str, as_json: bool) -> None:
    from ..report import write_report
    from ..status import describe, run_status

    status = run_status(run)
    page = write_report(run) if status["rows"] else None
    if as_json:
        typer.echo(json.dumps(status, indent=2))
        return
    typer.echo(describe(status))
    if set_aside := status["set_aside"]:
        typer.echo("Set aside: " + ", ".join(f"{reason}: {count:,}" for reason, count in set_aside.items()))
    if page is None:
        typer.echo("No complex Kazakh sentence was found.")
        return
    typer.echo(f"\nReport: {page}")
    typer.echo(f"All rows: levelmill export {shlex.quote(output)} -o sentences.csv")
    if status["statuses"]["kept"]:
        typer.echo(f"Training set: levelmill export {shlex.quote(output)} -o dataset")


@commands.command()
@taking(WORD_FLAGS)
def morphology(inputs: options.Inputs, output: options.ToFile, **flags: Any) -> None:
    """Write each Kazakh word type's stem, suffixes, count and score."""
    from ..pairs import scratch

    with all_or_nothing(output):
        words = scratch.morphology(inputs, output, options.flags_in(flags), flags["config"])
    typer.echo(f"Wrote {words:,} word types to {output}.")
