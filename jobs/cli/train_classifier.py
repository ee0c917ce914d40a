"""`levelmill train classifier`."""

import shlex
from typing import Annotated

import typer
from typer import Option

from . import options
from .unresumable import all_or_nothing

commands = typer.Typer()


@commands.command()
def classifier(
    context: typer.Context,
    inputs: options.Inputs,
    output: Annotated[str, Option("-o", "--output", metavar="FOLDER", help="A new folder for the model.")],
    model: Annotated[
        str | None, Option(metavar="NAME", help="Any encoder (default answerdotai/ModernBERT-base).")
    ] = None,
    label_column: Annotated[str | None, Option(metavar="C", help="Default: label, cefr or level.")] = None,
    held_out: Annotated[
        float | None, Option(metavar="SHARE", help="Of the documents, for measuring (default 0.2).")
    ] = None,
    sample: Annotated[int | None, Option(metavar="N", help="Use only N documents, drawn at random.")] = None,
    window: Annotated[int | None, Option(metavar="TOKENS", help="Read at a time (default 256).")] = None,
    max_windows: Annotated[int | None, Option(metavar="N", help="Use at most N windows of a text.")] = None,
    top_layers: Annotated[
        int | None, Option(metavar="N", help="Train only the head and the top N layers: far quicker.")
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Default: 3.")] = None,
    batch_size: Annotated[int | None, Option(metavar="N", help="Default: 16.")] = None,
    learning_rate: Annotated[
        float | None, Option(metavar="RATE", help="Default: 5e-5, or 5e-4 with --top-layers.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For the split and the training.")] = None,
    text_column: options.TextColumn = None,
    id_column: Annotated[
        str | None, Option(metavar="C", help="Rows that share it are one document. Default: id or text_id.")
    ] = None,
    encoding: options.Encoding = None,
) -> None:
    """Fine-tune a CEFR classifier on labelled texts."""
    from ..train.classifier import describe, train

    flags = {name: value for name, value in context.params.items() if name not in ("inputs", "output")}
    with all_or_nothing(output):
        typer.echo(describe(train(inputs, output, flags)))
    typer.echo(f"Use it with --classifier {shlex.quote(output)}")
