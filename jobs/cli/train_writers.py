"""`levelmill train simplifier` and `levelmill train seq2seq`."""

import shlex
from typing import Annotated, Literal

import typer
from typer import Argument, Option

commands = typer.Typer()

Source = Annotated[
    str,
    Argument(
        metavar="PAIRS",
        help="A pairs export's folder, a simplify run, or a file with messages or original and reference.",
    ),
]
ToFolder = Annotated[str, Option("-o", "--output", metavar="FOLDER", help="A local folder for the model.")]
Validation = Annotated[
    str | None,
    Option(metavar="FILE", help="Held-out pairs. Default: the export's, or a tenth of the sources."),
]
EnglishTarget = Annotated[str | None, Option(metavar="LEVEL", help="For English rows with no target_cefr.")]
KazakhInstructions = Annotated[
    Literal["kk", "en"] | None,
    Option(help="The language of the prompt for Kazakh rows. Default: their own messages, or else kk."),
]
Seed = Annotated[int | None, Option(metavar="N", help="For the first weights, the order and the dropout.")]


@commands.command()
def simplifier(
    context: typer.Context,
    pairs: Source,
    output: ToFolder,
    model: Annotated[
        str, Option(metavar="NAME", help="The chat model to tune: a Hugging Face name or a folder.")
    ],
    validation: Validation = None,
    target: EnglishTarget = None,
    instructions: KazakhInstructions = None,
    rank: Annotated[int | None, Option(metavar="N", help="Default: 32.")] = None,
    dropout: Annotated[float | None, Option(metavar="SHARE", help="Default: 0.1.")] = None,
    learning_rate: Annotated[float | None, Option(metavar="RATE", help="Default: 2e-5.")] = None,
    batch_size: Annotated[int | None, Option(metavar="N", help="Over all processes (default 8).")] = None,
    micro_batch_size: Annotated[
        int | None, Option(metavar="N", help="Pairs in one process's memory at a time (default 8).")
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Default: 3.")] = None,
    max_steps: Annotated[int | None, Option(metavar="N", help="Stop sooner than --epochs.")] = None,
    max_length: Annotated[
        int | None, Option(metavar="TOKENS", help="Longer pairs are left out (default 2048).")
    ] = None,
    checkpoint_steps: Annotated[int | None, Option(metavar="N", help="Default: 200.")] = None,
    seed: Seed = None,
) -> None:
    """Fine-tune a chat model with LoRA. The same command again resumes."""
    from ..prompting import Prompting
    from ..train.writers import describe, train_simplifier

    if record := train_simplifier(
        pairs, output, validation, Prompting.of(target, instructions), context.params
    ):
        typer.echo(f"{describe(record)}\nUse it with --model {shlex.quote(output)}")


@commands.command()
def seq2seq(
    context: typer.Context,
    pairs: Source,
    output: ToFolder,
    validation: Validation = None,
    size: Annotated[
        Literal["small", "large"], Option(help="Embedding and hidden widths: 128 and 256, or 256 and 512.")
    ] = "small",
    dropout: Annotated[float | None, Option(metavar="SHARE", help="Default: 0.3.")] = None,
    learning_rate: Annotated[float | None, Option(metavar="RATE", help="Default: 1e-3.")] = None,
    batch_size: Annotated[int | None, Option(metavar="N", help="Default: 128.")] = None,
    teacher_forcing: Annotated[float | None, Option(metavar="SHARE", help="Default: 0.5.")] = None,
    patience: Annotated[
        int | None,
        Option(metavar="N", help="Epochs with no better held-out loss before it stops (default 20)."),
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="At most (default 200).")] = None,
    min_count: Annotated[int | None, Option(metavar="N", help="Rarer words are unknown (default 2).")] = None,
    max_length: Annotated[
        int | None, Option(metavar="WORDS", help="Longer pairs are left out (default 256).")
    ] = None,
    seed: Seed = None,
) -> None:
    """Train the Kazakh paper's LSTM baseline. The same command again resumes."""
    from ..train.writers import describe, train_seq2seq

    if record := train_seq2seq(pairs, output, validation, context.params):
        typer.echo(
            f"{describe(record)}\nUse it with levelmill predict FILE --model {shlex.quote(output)} -o FILE"
        )
