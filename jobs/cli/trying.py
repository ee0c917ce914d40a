"""`levelmill estimate`."""

import json
import re
from dataclasses import asdict
from typing import Annotated, Any

import typer
from typer import Option

from . import options
from .flags import JOB_FLAGS, RUN_FLAGS, taking
from .kazakh import PAIR_FLAGS, WORD_FLAGS
from .unresumable import all_or_nothing

commands = typer.Typer()

_ONLY_FOR_PAIRS = {
    name: flag for name, flag in (PAIR_FLAGS | WORD_FLAGS).items() if name not in JOB_FLAGS | RUN_FLAGS
}


@commands.command()
@taking(JOB_FLAGS | RUN_FLAGS | _ONLY_FOR_PAIRS)
def estimate(
    inputs: options.Inputs,
    pairs: Annotated[bool, Option("--pairs", help="Estimate `pairs` and not `simplify`.")] = False,
    sample: Annotated[
        int | None,
        Option(metavar="N", min=10, help="Items to run. Default: 400, or 100 with a model on a CPU."),
    ] = None,
    price: Annotated[
        float | None,
        Option(metavar="P", min=0, help="Of a GPU-hour, or of this machine's hour if it uses none."),
    ] = None,
    token_price: Annotated[
        str | None, Option(metavar="IN,OUT", help="Of a million prompt and a million completion tokens.")
    ] = None,
    deadline: Annotated[
        float | None, Option(metavar="HOURS", min=0.001, help="Say how many GPUs would finish in this time.")
    ] = None,
    as_json: options.Json = False,
    **flags: Any,
) -> None:
    """Run a random sample of a job, and project its yield, tokens, time and cost."""
    from .. import estimate as driver
    from ..estimate.projection import Prices

    if not pairs and (given := next((name for name in _ONLY_FOR_PAIRS if flags[name]), None)):
        raise typer.BadParameter("it needs --pairs", param_hint=f"--{given.replace('_', '-')}")
    prices = Prices(price, None if token_price is None else _two_prices(token_price))
    with all_or_nothing("The estimate"):
        found = driver.estimate(
            inputs, options.flags_in(flags), flags["config"], prices, deadline, sample, pairs
        )
    typer.echo(json.dumps(asdict(found), indent=2) if as_json else driver.describe(found))


def _two_prices(given: str) -> tuple[float, float]:
    if found := re.fullmatch(r"(\d*\.?\d+), ?(\d*\.?\d+)", given):
        return float(found[1]), float(found[2])
    raise typer.BadParameter("give two prices, as in 0.15,0.60", param_hint="--token-price")
