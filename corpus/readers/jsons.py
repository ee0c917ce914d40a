"""JSON Lines, and JSON files that hold one array of rows."""

import json
from collections.abc import Generator
from contextlib import closing
from itertools import chain, islice

from ...rules.errors import UsageError
from ...rules.outcomes import Reason
from ..files import InputFile
from ..settings import ReadSettings
from .rows import Row, Rows, byte_fault, columns_for, require_columns
from .streams import read_head, read_lines

# An array is parsed whole, which takes several times its size in memory.
MAX_ARRAY_CHARS = 100_000_000
# JSON has no header, so this many rows may lack the text column before the file is refused.
_ROWS_CHECKED = 1000
# Python's encoder would overflow its stack near 1,000.
_MAX_DEPTH = 100
_JSON = json.JSONDecoder(strict=False)


def open_json_lines(file: InputFile, settings: ReadSettings) -> Rows:
    encoding = _encoding(file, settings)
    # Some writers put one array in a .jsonl file. A list with more lines after it is only a broken row.
    first, _, rest = _head(file, encoding).partition("\n")
    is_array = first.strip() == "[" or (first.startswith("[") and not rest.strip())
    rows = _items(_load_array(file, encoding), encoding, settings) if is_array else _lines(file, encoding)
    return _checked(file, rows, settings)


def open_json(file: InputFile, settings: ReadSettings) -> Rows:
    """Files named .json hold JSON Lines as often as an array."""
    encoding = _encoding(file, settings)
    head = _head(file, encoding)
    is_lines = head.startswith("{") and head[1:].partition("\n")[0].strip()
    rows = _lines(file, encoding) if is_lines else _items(_load_array(file, encoding), encoding, settings)
    if table := _from_columns(rows):
        rows = _items(table, encoding, settings)
    return _checked(file, rows, settings)


def _from_columns(rows: Rows) -> list[object]:
    """The rows of a file that is one object of columns, as pandas saves a table; else none."""
    with closing(rows.read()) as stream:
        first = list(islice(stream, 2))
    cells = first[0].cells if len(first) == 1 else {}
    columns = {name: column for name, column in cells.items() if isinstance(column, dict)}
    labels = dict.fromkeys(chain(*columns.values())) if len(columns) == len(cells) else {}
    return [{name: column.get(label) for name, column in columns.items()} for label in labels]


def _lines(file: InputFile, encoding: str) -> Rows:
    def read() -> Generator[Row, None, None]:
        with closing(read_lines(file, encoding)) as lines:
            yield from map(_parse, filter(None, map(str.strip, lines)))

    return Rows(read, encoding)


def _items(items: list[object], encoding: str, settings: ReadSettings) -> Rows:
    def read() -> Generator[Row, None, None]:
        for item in items:
            if isinstance(item, dict | list):
                yield _parse(json.dumps(item, ensure_ascii=False))
            else:
                yield Row({settings.text_column or "text": item})

    return Rows(read, encoding)


def _head(file: InputFile, encoding: str) -> str:
    return read_head(file).decode(encoding, "replace").lstrip("\ufeff \t\r\n")


def _encoding(file: InputFile, settings: ReadSettings) -> str:
    """JSON is Unicode by definition, and its first bytes say which form."""
    return settings.encoding or json.detect_encoding(read_head(file))


def _load_array(file: InputFile, encoding: str) -> list[object]:
    kept, size = [], 0
    with closing(read_lines(file, encoding, MAX_ARRAY_CHARS)) as lines:
        for line in lines:
            kept.append(line)
            if (size := size + len(line)) > MAX_ARRAY_CHARS:
                raise UsageError(
                    f"{file.name} has over {MAX_ARRAY_CHARS:,} characters; save it as JSON Lines"
                )
    try:
        value = _JSON.decode("".join(kept).strip() or "[]")
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{file.name} is not valid JSON: {error}") from None
    return value if isinstance(value, list) else [value]


def _parse(line: str) -> Row:
    try:
        value = _JSON.decode(line.removesuffix(","))
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict) or (line.count("[") + line.count("{") > _MAX_DEPTH and _too_deep(value)):
        return Row({}, byte_fault(line) or Reason.BROKEN_ROW, raw=line)
    return Row(value, byte_fault(line))


def _too_deep(value: object) -> bool:
    level = [value]
    for _ in range(_MAX_DEPTH):
        nests = (item for item in level if isinstance(item, dict | list))
        level = list(chain.from_iterable(item.values() if isinstance(item, dict) else item for item in nests))
    return bool(level)


def _checked(file: InputFile, rows: Rows, settings: ReadSettings) -> Rows:
    names: dict[str, object] = {}
    seen = False
    with closing(rows.read()) as stream:
        for row in islice(stream, _ROWS_CHECKED):
            seen = True
            names.update(dict.fromkeys(row.cells))
            columns = columns_for(row.cells, settings)
            if (
                columns.text
                and (columns.id or not settings.id_column)
                and columns.rewrite in (None, *row.cells)
            ):
                return rows
    if names:
        require_columns(file.name, names, settings)
    elif seen:
        raise UsageError(
            f'{file.name} has no JSON object to read as a row; write one a line, as {{"text": "..."}}'
        )
    return rows
