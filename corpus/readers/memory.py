"""Rows that are in memory already: strings, dicts, an Arrow table, or the bytes of standard input."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from ..files import InputFile
from ..places import Entry, Folder
from ..records import Record
from ..settings import ReadSettings
from .parquet import table_rows
from .plain import open_text
from .rows import MAX_ROW_CHARS, Columns, Row, to_record, too_long

_TEXT_ONLY = Columns("text", None, None, None)
_STREAM = "standard input"


def text_records(texts: Iterable[object], name: str = "text") -> list[Record]:
    return [to_record(Row({"text": text}), _TEXT_ONLY, name, at) for at, text in enumerate(texts, 1)]


def stream_records(stream: BinaryIO, settings: ReadSettings) -> list[Record]:
    """The stream as a text file, which is one row unless `settings.rows` says otherwise."""
    content = stream.read(MAX_ROW_CHARS + 1)
    if len(content) > MAX_ROW_CHARS:
        raise too_long(_STREAM, "save it as a file, and give that and -o")
    file = InputFile(_STREAM, Folder(Path()), Entry(_STREAM, len(content)), content)
    texts = [row.cells["text"] for row in open_text(file, settings, default="file").read()]
    return text_records(texts[: settings.limit], _STREAM)


def table_records(table: pa.Table, columns: Columns) -> list[Record]:
    return _records(table_rows(table.select(columns.names)), columns)


def dict_records(rows: Iterable[Mapping[str, object]], columns: Columns) -> list[Record]:
    names = columns.names
    return _records((Row({name: row.get(name) for name in names}) for row in rows), columns)


def _records(rows: Iterable[Row], columns: Columns) -> list[Record]:
    """The other columns stay behind, so that they can be joined to the results with their types."""
    return [to_record(row, columns, "table", at) for at, row in enumerate(rows, 1)]
