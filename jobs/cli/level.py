"""`levelmill level`."""

from typing import Annotated

import typer

from . import options
from .unresumable import all_or_nothing

commands = typer.Typer()


@commands.command()
def level(
    context: typer.Context,
    inputs: options.Inputs,
    output: Annotated[str, typer.Option("-o", "--output", metavar="FILE.jsonl", help="Local or s3://.")],
    target: Annotated[
        str | None,
        typer.Option(
            metavar="LEVEL", help="Words above it are hard (default B1). A row's target_cefr overrides it."
        ),
    ] = None,
    word_list: options.WordList = None,
    classifier: options.Classifier = None,
    preset: options.Preset = None,
    config: options.Config = None,
    ray: options.Ray = None,
    limit: options.Limit = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    rows: options.Rows = None,
    encoding: options.Encoding = None,
) -> None:
    """Give every row its level and hard words, with no language model."""
    from .. import level as driver

    with all_or_nothing(output):
        profile = driver.level(inputs, output, options.flags_in(context.params), config)
    typer.echo(f"{output}: {profile.rows:,} rows\n{profile.histogram()}")
