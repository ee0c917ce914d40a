"""The command line. It parses and calls; each command imports its driver only when it runs."""

import gc
import os
import signal
import sys
from collections.abc import Sequence

import typer

from ...rules.errors import Outage, UsageError
from . import (
    benchmark,
    check,
    evaluate,
    kazakh,
    level,
    runs,
    simplify,
    train_classifier,
    train_writers,
    trying,
)

app = typer.Typer(
    help="Rewrite large corpora to a CEFR reading level, with every rewrite checked.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for group in (simplify, check, trying, benchmark, runs, level, evaluate, kazakh):
    app.add_typer(group.commands)
train = typer.Typer(help="Train a classifier, a simplifier or the LSTM baseline.", rich_markup_mode=None)
train.add_typer(train_classifier.commands)
train.add_typer(train_writers.commands)
app.add_typer(train, name="train")

_GO_ON = "Finished work is kept; run the same command again to go on."
# What typer returns for Ctrl-C.
_INTERRUPTED = 130


def run(arguments: Sequence[str]) -> int:
    try:
        status = app(list(arguments) or ["--help"], prog_name="levelmill", standalone_mode=False)
    except typer.TyperException as error:
        return _stop(error.format_message(), 2)
    except UsageError as error:
        return _stop(str(error), 2)
    except Outage as error:
        return _stop(f"{str(error).rstrip('.')}. {_GO_ON}", 1)
    return _stop(f"Stopped. {_GO_ON}", 1) if status == _INTERRUPTED else int(status or 0)


def main() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # A scheduler's request to stop is handled like Ctrl-C, which a background job starts out ignoring.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    # Imports and word lists make a million objects that stay, and each collection reads them all.
    gc.set_threshold(100_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def _stop(message: str, status: int) -> int:
    typer.echo(f"levelmill: {' '.join(message.split())}", err=True)
    return status
