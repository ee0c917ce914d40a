"""Streaming writers, by file name ending. Each takes a path, a schema and tables of that schema."""

import csv
import io
import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..rules.errors import UsageError
from .widening import JSON_FIELD

Writer = Callable[[Path, pa.Schema, Iterable[pa.Table]], None]

# Excel's limits. It counts a cell in UTF-16 units and keeps 15 digits of a number.
_SHEET_ROWS = 1_048_576
_CELL_UNITS = 32_767
_EXACT_NUMBERS = 10**15
_WIDTHS = {
    "original": 70,
    "simplified": 70,
    "rejected_text": 40,
    "doubt": 40,
    "check": 22,
    "lost": 18,
    "added": 18,
}
_ROW_GROUP_BYTES = 32 * 2**20
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
# Raw in JSON, these would end a line for str.splitlines and for JavaScript.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
_JSON = json.JSONEncoder(ensure_ascii=False)


def write_json_lines(
    path: Path, schema: pa.Schema, tables: Iterable[pa.Table], codec: str | None = None
) -> None:
    with _open_text(path, codec) as stream:
        stream.writelines(json_line(row) + "\n" for row in _rows(schema, tables))


def json_line(row: dict[str, Any]) -> str:
    line = _JSON.encode(row)
    return line if line.isascii() else _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def write_csv(path: Path, schema: pa.Schema, tables: Iterable[pa.Table], codec: str | None = None) -> None:
    # Without a byte-order mark, Excel reads UTF-8 as the local code page.
    with _open_text(path, codec, "utf-8-sig") as stream:
        writer = csv.writer(stream)
        writer.writerow(map(_inert, schema.names))
        writer.writerows([_inert(_flat(cell)) for cell in row.values()] for row in _rows(schema, tables))


def write_xlsx(path: Path, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    import xlsxwriter

    # The scratch folder takes the sheets' temporary files with it when a row is refused.
    with tempfile.TemporaryDirectory(prefix="levelmill-") as scratch:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = _add_sheet(book, schema.names)
        for number, row in enumerate(_rows(schema, tables)):
            line = number % (_SHEET_ROWS - 1) + 1
            if number and line == 1:
                sheet = _add_sheet(book, schema.names)
            _write_cells(sheet, line, row)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def write_parquet(path: Path, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        group, size = [], 0
        for table in tables:
            group.append(table)
            if (size := size + table.nbytes) >= _ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.concat_tables(group))


def write_text(path: Path, schema: pa.Schema, tables: Iterable[pa.Table], codec: str | None = None) -> None:
    """The `simplified` column, with a blank line between rows."""
    texts = (text for table in tables for text in table["simplified"].to_pylist())
    with _open_text(path, codec) as stream:
        for number, text in enumerate(texts):
            stream.write(f"\n{text}\n" if number else f"{text}\n")


TEXT_WRITERS = {".jsonl": write_json_lines, ".csv": write_csv, ".txt": write_text}
"""These also take the name of a compression."""
WRITERS: dict[str, Writer] = {**TEXT_WRITERS, ".xlsx": write_xlsx, ".parquet": write_parquet}


def _open_text(path: Path, codec: str | None, encoding: str = "utf-8") -> io.TextIOWrapper:
    return io.TextIOWrapper(pa.output_stream(path.open("wb"), codec), encoding, newline="")


def _rows(schema: pa.Schema, tables: Iterable[pa.Table]) -> Iterator[dict[str, Any]]:
    encoded = [field.name for field in schema if field.metadata == JSON_FIELD]
    for table in tables:
        for row in table.to_pylist():
            row.update((name, json.loads(row[name])) for name in encoded if row[name] is not None)
            yield row


def _flat(cell: object) -> object:
    return _JSON.encode(cell) if isinstance(cell, list | dict) else cell


def _inert(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def _add_sheet(book: Any, names: list[str]) -> Any:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    wrapped = book.add_format({"text_wrap": True, "valign": "top"})
    top = book.add_format({"valign": "top"})
    for column, name in enumerate(names):
        sheet.set_column(column, column, _WIDTHS.get(name, 14), wrapped if name in _WIDTHS else top)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    _write_cells(sheet, 0, dict(zip(names, names, strict=True)))
    return sheet


def _write_cells(sheet: Any, line: int, row: dict[str, Any]) -> None:
    for column, (name, cell) in enumerate(row.items()):
        if cell is None:
            continue
        if isinstance(cell, bool):
            sheet.write_boolean(line, column, cell)
        elif isinstance(cell, int | float) and abs(cell) < _EXACT_NUMBERS:
            sheet.write_number(line, column, cell)
        else:
            text = str(_flat(cell))
            if len(text.encode("utf-16-le")) > 2 * _CELL_UNITS:
                raise UsageError(
                    f"{name[:40]!r} of row {row.get('id')!r} is longer than the {_CELL_UNITS:,} characters "
                    "that a spreadsheet cell holds; give --by part or --review, or export to .jsonl"
                )
            _write_string(sheet, line, column, text)


def _write_string(sheet: Any, line: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # xlsxwriter would take this for its own markup and write it unescaped.
        sheet.write_rich_string(line, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(line, column, text)
