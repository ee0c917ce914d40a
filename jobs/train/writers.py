"""`levelmill train simplifier` and `levelmill train seq2seq`."""

import os
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from ...models.training.folder import Record, TrainingFolder
from ...models.training.writer_settings import LoraTraining, LstmTraining
from ...rules.errors import UsageError
from ..progress import console
from ..prompting import Prompting
from .pairs import read_pairs

Training = TypeVar("Training", LoraTraining, LstmTraining)


def train_simplifier(
    url: str, output: str, validation: str | None, prompting: Prompting, flags: Mapping[str, Any]
) -> Record | None:
    """The training's record, in the first of the processes that accelerate launched."""
    settings, folder = _settings(LoraTraining, flags), TrainingFolder(output)
    pairs = read_pairs(url, validation, prompting, _say)
    _say(f"Loading {settings.model}.")
    from ...models.training.lora import train_lora

    return folder.record() if train_lora(pairs, settings, folder, _say) else None


def train_seq2seq(url: str, output: str, validation: str | None, flags: Mapping[str, Any]) -> Record | None:
    settings, folder = _settings(LstmTraining, flags), TrainingFolder(output)
    pairs = read_pairs(url, validation, None, _say)
    from ...models.training.seq2seq import train_lstm

    train_lstm(pairs, settings, folder, _say)
    return folder.record()


def describe(record: Record) -> str:
    losses = [entry["held_out_loss"] for entry in record["history"]]
    kept = losses[record.get("best_epoch", -1)]
    line = f"Held-out loss went from {losses[0]:.3f} to {kept:.3f}, on {record['held_out_pairs']:,} pairs."
    return (
        line
        if kept < losses[0]
        else f"{line} Training did not help; try more pairs or another --learning-rate."
    )


def _say(line: str) -> None:
    if os.environ.get("RANK", "0") == "0":
        console.print(line)


def _settings(kind: type[Training], flags: Mapping[str, Any]) -> Training:
    try:
        return kind.model_validate(
            {name: flags[name] for name in kind.model_fields if flags.get(name) is not None}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        raise UsageError(f"--{str(problem['loc'][0]).replace('_', '-')}: {problem['msg']}") from None
