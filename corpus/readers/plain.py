"""Plain text, in which a row is a paragraph, a line or the whole file."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import groupby, islice

from ..files import InputFile
from ..settings import ReadSettings, RowUnit
from .rows import MAX_ROW_CHARS, Row, Rows, too_long
from .streams import detect_encoding, read_lines


def open_text(file: InputFile, settings: ReadSettings, default: RowUnit | None = None) -> Rows:
    encoding = settings.encoding or detect_encoding(file)
    unit = settings.rows or default or _row_unit(file, encoding)

    def read() -> Generator[Row, None, None]:
        with closing(read_lines(file, encoding)) as lines:
            for group in _groups(lines, unit):
                if text := _joined(file.name, group):
                    yield Row({"text": text})

    return Rows(read, encoding, unit)


def open_markdown(file: InputFile, settings: ReadSettings) -> Rows:
    return open_text(file, settings, default="file")


def _row_unit(file: InputFile, encoding: str) -> RowUnit:
    """Blank lines at the start or the end of a file divide nothing."""
    with closing(read_lines(file, encoding)) as lines:
        return "paragraph" if any(True for _ in islice(_groups(lines, "paragraph"), 1, 2)) else "line"


def _groups(lines: Iterator[str], unit: RowUnit) -> Iterator[Iterable[str]]:
    if unit == "file":
        return iter([lines])
    if unit == "line":
        return ([line] for line in lines)
    return (
        (line.rstrip() + "\n" for line in group) for blank, group in groupby(lines, str.isspace) if not blank
    )


def _joined(file: str, lines: Iterable[str]) -> str:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        size += len(line)
        if size > MAX_ROW_CHARS:
            raise too_long(file, "split it, or give --rows line")
    return "".join(kept).strip()
