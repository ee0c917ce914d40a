"""Arguments and flags that several commands share. Settings validate their values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Inputs = Annotated[
    list[str], Argument(metavar="INPUT...", help="Files, folders or globs: local, s3:// or hf://.")
]
RunUrl = Annotated[str, Argument(metavar="RUN", help="A run's folder or s3:// prefix.")]
ToRun = Annotated[str, Option("-o", "--output", metavar="RUN", help="A folder or s3:// prefix for the run.")]
ToFile = Annotated[str, Option("-o", "--output", metavar="FILE", help="The file to write.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]

Target = Annotated[
    str | None, Option(metavar="LEVEL", help="A1 to C2, or several: A2,B1. A row's target_cefr overrides it.")
]
Method = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="ladder (the default), prompt, mrs-rule, mrs-joint, saga, ez-scalar, ez-scalar-lex, "
        "or your own as module:function.",
    ),
]
MaxRounds = Annotated[
    int | None, Option(metavar="N", help="Rounds per item. A row's max_rounds overrides it.")
]
Accept = Annotated[
    str | None,
    Option(metavar="at-most|exact", help="Whether an easier level is on target (default at-most)."),
]
Keep = Annotated[list[str] | None, Option(metavar="TERM", help="A term that rewrites must keep. Repeatable.")]
WordList = Annotated[str | None, Option(metavar="FILE", help="EFLLex, or a CSV of word and level.")]
Classifier = Annotated[
    list[str] | None, Option(metavar="NAME", help="A Hugging Face CEFR classifier or a folder. Repeatable.")
]
Trace = Annotated[bool | None, Option("--trace", help="Store every prompt, reply and verdict in RUN/trace.")]

Preset = Annotated[str | None, Option(metavar="cpu|gpu", help="Default: gpu if this machine has one.")]
Config = Annotated[Path | None, Option(metavar="FILE", help="YAML settings to lay over the preset.")]
Model = Annotated[
    str | None, Option(metavar="NAME", help="The language model: a Hugging Face name or a folder.")
]
Endpoint = Annotated[
    str | None, Option(metavar="URL", help="An OpenAI-compatible server, ending in /v1. Key: OPENAI_API_KEY.")
]
Ray = Annotated[str | None, Option(metavar="local|auto|ADDRESS", help="Run on Ray.")]
MaxGpus = Annotated[int | None, Option(metavar="N", help="The most GPUs that the pools may use.")]
MaxHours = Annotated[float | None, Option(metavar="H", help="Stop, resumable, after this long.")]
MaxTokens = Annotated[int | None, Option(metavar="N", help="Stop, resumable, after this many tokens.")]
RetryFailed = Annotated[
    bool, Option("--retry-failed", help="Redo only the failed rows; settings may differ.")
]
ShardSize = Annotated[int | None, Option(metavar="ROWS", help="The most rows committed at a time.")]

Limit = Annotated[int | None, Option(metavar="N", help="Read only the first N rows.")]
TextColumn = Annotated[str | None, Option(metavar="C", help="Default: text or original.")]
IdColumn = Annotated[str | None, Option(metavar="C", help="Default: id or text_id.")]
Rows = Annotated[str | None, Option(metavar="line|paragraph|file", help="What a row of a text file is.")]
Encoding = Annotated[str | None, Option(metavar="E", help="Default: detected for each file.")]


def flags_in(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's parameters that stand for settings."""
    from ..settings import FLAGS

    return {
        name: value for name, value in parameters.items() if name in FLAGS and value not in (None, (), [])
    }
