"""The driver of `train classifier`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import ValidationError

from ...corpus.settings import ReadSettings
from ...models.training.classifier_data import read_examples, split_by_document
from ...models.training.classifier_settings import ClassifierTraining
from ...rules.errors import UsageError
from ..progress import console


def train(inputs: Sequence[str], output: str, flags: Mapping[str, Any]) -> dict[str, Any]:
    """`flags` holds fields of ClassifierTraining and ReadSettings; None means not given."""
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        reading = ReadSettings(
            **{name: given.pop(name) for name in ReadSettings.model_fields if name in given}
        )
        settings = ClassifierTraining(**given)
    except ValidationError as error:
        problem = error.errors()[0]
        flag = str(problem["loc"][0]).replace("_", "-")
        raise UsageError(f"--{flag}: {problem['msg'].removeprefix('Value error, ')}") from None
    with _new_folder(output) as folder:
        examples, left_out = read_examples(inputs, reading, settings.label_column)
        if left_out:
            console.print("Rows left out: " + ", ".join(f"{why}: {rows:,}" for why, rows in left_out.items()))
        split = split_by_document(examples, settings)
        from ...models.training.classifier import train_classifier

        return train_classifier(split, settings, folder, console.print)


def describe(report: Mapping[str, Any]) -> str:
    figures = report["held_out"]
    return (
        f"On {figures['texts']:,} held-out texts: weighted F1 {figures['weighted_f1']:.3f} "
        f"(always the commonest level: {figures['commonest_level_weighted_f1']:.3f}), "
        f"within one level {figures['adjacent_accuracy']:.0%}, RMSE {figures['rmse']:.2f}"
    )


@contextmanager
def _new_folder(output: str) -> Iterator[Path]:
    """A folder that takes the name `output` only once the model in it is whole."""
    if "://" in output:
        raise UsageError("A model is saved to a local folder; give one with -o, and copy it afterwards.")
    target = Path(output).expanduser().resolve()
    try:
        if target.exists() and any(target.iterdir()):
            raise UsageError(f"{output} is not empty; give a new folder with -o.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".levelmill-", dir=target.parent) as scratch:
            yield Path(scratch, "model")
            Path(scratch, "model").replace(target)
    except OSError as error:
        raise UsageError(
            f"Cannot save to {output}: {error.strerror}; give another folder with -o."
        ) from error
