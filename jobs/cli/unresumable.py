"""For commands that write their output whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from ...rules.errors import Outage


@contextmanager
def all_or_nothing(output: str) -> Iterator[None]:
    """In place of the usual promise that finished work is kept."""
    try:
        yield
    except (KeyboardInterrupt, Outage) as stop:
        cause = " ".join(str(stop).split()).rstrip(".") or "Stopped"
        typer.echo(f"levelmill: {cause}. {output} was not written; run the command again.", err=True)
        raise typer.Exit(1) from None
