"""`export --review`: every part beside its source, the riskiest first."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

import pyarrow as pa

from ...corpus.parts import PARTS_SCHEMA
from ..concerns import concern_of

_COLUMNS = (
    *("check", "risk", "original", "simplified", "doubt", "lost", "added", "status", "reason"),
    *("rejected_text", "meaning", "target_cefr", "output_cefr", "id", "part", "source_file", "source_row"),
)
REVIEW_SCHEMA = pa.schema(
    PARTS_SCHEMA.field(name) if name in PARTS_SCHEMA.names else (name, pa.string()) for name in _COLUMNS
)
# Half a spreadsheet cell's 32,767 units, since a character may take two.
_CELL_CHARACTERS = 16_000
_BATCH_ROWS = 1000
_TEXTS = ("original", "simplified", "doubt", "rejected_text")
_ORDER = "rank, risk, added, lost, meaning"


def review_tables(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    # A database with no name is a temporary file, so a run of any size is sorted in bounded memory.
    with closing(sqlite3.connect("")) as sorter:
        sorter.execute(f"CREATE TABLE parts ({_ORDER}, content)")
        for table in parts:
            sorter.executemany("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?)", map(_ranked, table.to_pylist()))
        ordered = sorter.execute(f"SELECT content FROM parts ORDER BY {_ORDER}, rowid")
        while batch := ordered.fetchmany(_BATCH_ROWS):
            lines = [line for (content,) in batch for line in _fitted(json.loads(content))]
            yield pa.Table.from_pylist(lines, REVIEW_SCHEMA)


def _ranked(part: dict[str, Any]) -> tuple[float | str, ...]:
    concern = concern_of(part)
    lost, added = ("; ".join(facts) or None for facts in (concern.changes.lost, concern.changes.added))
    # A run of `pairs` has no parts, and numbers a row's sentences instead.
    line = (
        {"part": part.get("sentence")}
        | part
        | {"check": concern.note, "lost": lost, "added": added, "extra": None}
    )
    return *concern.order, json.dumps(line)


def _fitted(line: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A text too long for a cell goes on in the lines below."""
    texts = {name: line[name] for name in _TEXTS if line.get(name)}
    for start in range(0, max(map(len, texts.values()), default=1), _CELL_CHARACTERS):
        pieces = {name: text[start : start + _CELL_CHARACTERS] or None for name, text in texts.items()}
        yield line | pieces | ({"check": "Continued from the line above"} if start else {})
