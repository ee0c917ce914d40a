"""Labelled texts for a classifier, split by document."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...corpus.inputs import find_inputs
from ...corpus.readers import read_records
from ...corpus.readers.rows import find_columns
from ...corpus.records import Record
from ...corpus.settings import ReadSettings
from ...rules.errors import UsageError
from ...rules.levels import Level
from .classifier_settings import ClassifierTraining

_LABEL_COLUMNS = ("label", "cefr", "level", "cefr_level")


@dataclass(frozen=True, slots=True)
class Example:
    document: str
    text: str
    level: Level


@dataclass(frozen=True, slots=True)
class Split:
    training: list[Example]
    held_out: list[Example]


def read_examples(
    inputs: Sequence[str], reading: ReadSettings, label_column: str | None
) -> tuple[list[Example], Counter[str]]:
    """Each distinct text once, and how many rows were left out for each reason."""
    examples: dict[str, Example] = {}
    left_out: Counter[str] = Counter()
    for record in (record for file in find_inputs(inputs) for record in read_records(file, reading)):
        if record.unusable or not record.text:
            left_out[str(record.unusable)] += 1
        elif (level := _level(record, label_column)) is None:
            left_out["no_label"] += 1
        elif (text := _cleaned(record.text)).casefold() in examples:
            left_out["repeated_text"] += 1
        else:
            examples[text.casefold()] = Example(record.id, text, level)
    return list(examples.values()), left_out


def split_by_document(examples: Sequence[Example], settings: ClassifierTraining) -> Split:
    """Rows that share an id are one document, and stay on one side."""
    documents = list(dict.fromkeys(example.document for example in examples))
    random.Random(settings.seed).shuffle(documents)
    documents = documents[: settings.sample]
    count = max(round(len(documents) * settings.held_out), 1)
    held_out, training = set(documents[:count]), set(documents[count:])
    split = Split(
        [example for example in examples if example.document in training],
        [example for example in examples if example.document in held_out],
    )
    if len({example.level for example in split.training}) < 2:
        raise UsageError(
            f"Training needs texts of at least two levels; {len(training):,} documents are left for it, "
            "of fewer levels. Give more labelled rows, in the column that --label-column names."
        )
    return split


def _level(record: Record, label_column: str | None) -> Level | None:
    cells = json.loads(record.extra)
    wanted = (label_column,) if label_column else _LABEL_COLUMNS
    column = next(filter(None, (find_columns(tuple(cells), name, None).text for name in wanted)), None)
    if column is None:
        # A JSON row leaves out the key that it has no value for, but a first row is taken for the layout.
        if record.source_row > 1:
            return None
        raise UsageError(
            f"{record.source_file} has no column {' or '.join(map(repr, wanted))}; "
            f"give --label-column one of: {', '.join(map(repr, cells)) or '(it has no other column)'}"
        )
    if cells[column] is None or not str(cells[column]).strip():
        return None
    try:
        return Level.parse(str(cells[column])[:40])
    except ValueError as error:
        raise UsageError(f"{record.source_file}, row {record.source_row}: {error}") from None


def _cleaned(text: str) -> str:
    """Layout and a treebank's brackets tell a text's source, and so its level, without being language."""
    return " ".join(text.replace("\ufeff", "").replace("-LRB-", "(").replace("-RRB-", ")").split())
