"""A run's rows as their parts. A text that was not cut up is its own single part."""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from ..rules.outcomes import Status
from .results import SCHEMA

_OF_THE_ROW = ("source_file", "source_row", "id", "target_cefr", "extra")
_AS_STORED = ("status", "reason", "meaning", "risk", "doubt", "rejected_text")
_OF_THE_PART = ("original", "simplified", "output_cefr", *_AS_STORED)

PARTS_SCHEMA = pa.schema(
    [
        *map(SCHEMA.field, _OF_THE_ROW[:3]),
        ("part", pa.int64()),
        *map(SCHEMA.field, (*_OF_THE_PART, *_OF_THE_ROW[3:])),
    ]
)


def parts_table(table: pa.Table) -> pa.Table:
    return pa.Table.from_pylist([part for row in table.to_pylist() for part in parts_of(row)], PARTS_SCHEMA)


def parts_of(row: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    if not row["parts"]:
        yield {name: row[name] for name in (*_OF_THE_ROW, *_OF_THE_PART)} | {"part": 1}
    for number, part in enumerate(row["parts"] or (), 1):
        original = row["original"][part["start"] : part["end"]]
        delivered = part["status"] not in (Status.FAILED, Status.SKIPPED)
        # In format 1, a row in which nothing was rewritten has no text, though its simple parts stand.
        text = row["simplified"][part["output_start"] : part["output_end"]] if row["simplified"] else original
        yield {name: row[name] for name in _OF_THE_ROW} | {
            "part": number,
            "original": original,
            "simplified": text if delivered else None,
            "output_cefr": part["level"] if delivered else None,
            **{name: part[name] for name in _AS_STORED},
        }
