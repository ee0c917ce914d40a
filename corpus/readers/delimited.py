"""CSV and TSV, with whichever separator makes a header of the first rows."""

import csv
import re
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import islice

from ...rules.outcomes import Reason
from ..files import InputFile
from ..settings import ReadSettings
from .grids import HEADER_SEARCH_ROWS, Header, find_header, is_filled
from .rows import MAX_ROW_CHARS, Row, Rows, byte_fault, require_columns
from .streams import detect_encoding, read_lines

# The first is found in no text, and wins only where the header is one cell: there a comma divides nothing.
_SEPARATORS = "\x1f,\t;|"
# How a line inside a cell begins if it is indented, or is an item of a pasted list.
_LIST_ITEM = re.compile(r"(?:\W?|\w{1,3}[.)])\t")

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))


def open_delimited(file: InputFile, settings: ReadSettings) -> Rows:
    encoding = settings.encoding or detect_encoding(file)
    with closing(read_lines(file, encoding)) as lines:
        head = list(islice(lines, HEADER_SEARCH_ROWS))
    header, separator = _layout(head, settings)
    if header:
        require_columns(file.name, header.names, settings)

    def read() -> Generator[Row, None, None]:
        if header is None:
            return
        with closing(read_lines(file, encoding)) as lines:
            for cells in islice(_split(lines, separator), header.position + 1, None):
                if isinstance(cells, str):
                    yield Row({}, byte_fault(cells) or Reason.BROKEN_ROW, raw=cells)
                # A lone "" is how a one-column file spells an empty value.
                elif any(map(is_filled, cells)) or (cells == [""] and len(header.names) == 1):
                    yield header.row(cells)

    return Rows(read, encoding)


def _layout(head: list[str], settings: ReadSettings) -> tuple[Header | None, str]:
    layouts = []
    for separator in _SEPARATORS:
        rows = ([cells] if isinstance(cells, str) else cells for cells in _split(iter(head), separator))
        if header := find_header(rows, settings):
            layouts.append((header, separator))
    return max(layouts, key=lambda layout: layout[0].rank, default=(None, ","))


def _split(lines: Iterator[str], separator: str) -> Iterator[list[str] | str]:
    """Each row's cells, or its first line if its quotes are broken; the lines after that are read afresh."""
    taken: list[str] = []
    returned: deque[str] = deque()

    def feed() -> Iterator[str]:
        while (line := returned.popleft() if returned else next(lines, None)) is not None:
            taken.append(line)
            yield line

    def rows(source: Iterator[str]) -> Iterator[list[str]]:
        for cells in csv.reader(source, delimiter=separator, strict=True, skipinitialspace=True):
            if separator == "\t" and len(taken) > 1 and _are_rows(taken, len(cells)):
                raise csv.Error
            row = cells if taken[0].strip() else []
            taken.clear()
            yield row

    def rewind() -> None:
        returned.extendleft(reversed(taken))
        taken.clear()

    while True:
        with suppress(csv.Error):
            yield from rows(feed())
            return
        rewind()
        try:
            yield next(rows(_standard_quotes(line, separator) for line in feed()))
        except csv.Error:
            line = taken.pop(0).rstrip("\n")
            rewind()
            # Many writers of TSV, and of one-column files, quote nothing: there a quote is just text.
            yield line.split(separator) if separator in "\t\x1f" else line


def _are_rows(lines: list[str], width: int) -> bool:
    """Whether what reads as a cell of several lines is a quotation that runs over several rows."""
    is_full = all(line.count("\t") == width - 1 > 0 for line in lines)
    return is_full and not all(map(_LIST_ITEM.match, lines[1:]))


def _standard_quotes(line: str, separator: str) -> str:
    """Spark and MySQL put a backslash before a quote, and people leave spaces after one."""
    return re.sub(f'" +(?=[{separator}]|$)', '"', line.replace('\\"', '""'))
