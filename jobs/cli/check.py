"""`levelmill check`."""

from typing import Annotated, Any, Literal

import typer

from . import options
from .flags import JOB_FLAGS, RUN_FLAGS, taking
from .kazakh import WORD_FLAGS, show_pairs
from .runs import show_finished

commands = typer.Typer()

_FOR_A_WRITER = ("method", "max_rounds", "model", "endpoint", "max_tokens", "rows")
_NOT_FOR = {"en": ("stems",), "kk": ("keep", "word_list", "classifier")}
CHECK_FLAGS = {
    "simplified_column": Annotated[str | None, typer.Option(metavar="C", help="Default: simplified.")],
    "stems": WORD_FLAGS["stems"],
} | {name: flag for name, flag in (JOB_FLAGS | RUN_FLAGS).items() if name not in _FOR_A_WRITER}


@commands.command()
@taking(CHECK_FLAGS)
def check(
    inputs: options.Inputs,
    output: options.ToRun,
    language: Annotated[Literal["en", "kk"], typer.Option(help="Kazakh needs no --target.")] = "en",
    as_json: options.Json = False,
    **flags: Any,
) -> None:
    """Judge rewrites that you already have, with no language model. The same command again resumes."""
    if given := next((name for name in _NOT_FOR[language] if flags[name]), None):
        raise typer.BadParameter(
            f"it does not apply to --language {language}", param_hint=f"--{given.replace('_', '-')}"
        )
    arguments = inputs, output, options.flags_in(flags), flags["config"]
    if language == "kk":
        from ..pairs.driver import check as check_kazakh

        show_pairs(check_kazakh(*arguments), output, as_json)
    else:
        from ..check import check as check_english

        show_finished(check_english(*arguments), output, as_json)
