"""`levelmill evaluate` and `levelmill predict`."""

import json
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from . import options
from .train_writers import EnglishTarget, KazakhInstructions
from .unresumable import all_or_nothing

commands = typer.Typer()

_REASONS = {
    "cut_off": "ran into --max-new-tokens and are cut off",
    "too_long": "overflow the model's context and have no output",
    "empty_text": "have no source text and no output",
}


@commands.command()
def evaluate(
    outputs: Annotated[
        list[str], Argument(metavar="FILE|RUN...", help="Rows with original, simplified and reference(s).")
    ],
    gold: Annotated[
        str | None, Option(metavar="FILE", help="Sources, references and targets, joined by id.")
    ] = None,
    metrics: Annotated[
        str | None,
        Option(
            metavar="NAME,...",
            help="sari, bleu, rouge, bertscore, length-ratio, compression, builtin, cosine. "
            "The official TSAR scores are tsar,meaningbert,bertscore.",
        ),
    ] = None,
    language: Annotated[Literal["en", "kk"], Option(help="kk gives the Kazakh paper's table.")] = "en",
    undelivered: Annotated[
        Literal["source", "empty", "omit"] | None,
        Option(help="What a row with no output is scored as (default source)."),
    ] = None,
    tokenizer: Annotated[
        Literal["13a", "intl"] | None, Option(help="For SARI and BLEU. Default: 13a for en, intl for kk.")
    ] = None,
    classifier: options.Classifier = None,
    bertscore_model: Annotated[
        str | None, Option(metavar="NAME", help="Another encoder, reported as custom-bertscore.")
    ] = None,
    bertscore_layer: Annotated[int | None, Option(metavar="N", min=1, help="Default: its last.")] = None,
    device: Annotated[str | None, Option(metavar="cpu|cuda", help="Default: cuda if there is a GPU.")] = None,
    seed: Annotated[int, Option(metavar="N", min=0, help="For the bootstrap intervals.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Score outputs against references and target levels. Several files make one table."""
    from .. import evaluate as driver
    from ..evaluate import table
    from ..evaluate.metrics import Scoring
    from ..evaluate.outputs import Undelivered
    from ..gpus import has_gpu

    scoring = Scoring(
        language=language,
        metrics=metrics,
        tokenizer=tokenizer,
        classifier=tuple(classifier or ()),
        bertscore_model=bertscore_model,
        bertscore_layer=bertscore_layer,
        device=device or ("cuda" if has_gpu() else "cpu"),
        seed=seed,
    )
    with all_or_nothing("The table"):
        found = driver.evaluate(outputs, scoring, gold, Undelivered(undelivered) if undelivered else None)
    typer.echo(json.dumps(table.as_json(found), indent=2) if as_json else table.as_text(found))
    for note in found.notes:
        typer.echo(note, err=as_json)
    if found.incomplete:
        raise typer.Exit(2)


@commands.command()
def predict(
    test_file: Annotated[str, Argument(metavar="FILE", help="Rows with original or messages.")],
    output: options.ToFile,
    model: Annotated[
        str | None,
        Option(metavar="NAME", help="A Hugging Face name, or the folder of a trained model or LSTM."),
    ] = None,
    endpoint: options.Endpoint = None,
    target: EnglishTarget = None,
    instructions: KazakhInstructions = None,
    max_new_tokens: Annotated[
        int | None, Option(metavar="N", min=1, help="The longest reply. Default: by the source's length.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", min=1, help="Read only the first N rows.")] = None,
    preset: options.Preset = None,
    config: options.Config = None,
    ray: options.Ray = None,
) -> None:
    """Run a model once over a test file, unchecked, for evaluate."""
    from .. import predict as driver
    from ..prompting import Prompting

    flags = {"model": model, "endpoint": endpoint, "limit": limit, "preset": preset, "ray": ray}
    asking = driver.Asking(Prompting.of(target, instructions), max_new_tokens)
    reasons = driver.predict(test_file, output, flags, config, asking)
    typer.echo(f"Wrote {reasons.total():,} rows to {output}.")
    for reason, meaning in _REASONS.items():
        if reasons[reason]:
            typer.echo(f"{reasons[reason]:,} of them {meaning}.")
