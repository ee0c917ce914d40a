"""Excel workbooks: every visible sheet that has the text column."""

import logging
import warnings
import zipfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from ...rules.errors import Outage, UsageError
from ..files import InputFile
from ..settings import ReadSettings
from .grids import HEADER_SEARCH_ROWS, find_header, is_filled
from .rows import Row, Rows, require_columns
from .streams import refuse_expansion

# A workbook's strings are all loaded before its first row is.
MAX_UNPACKED_BYTES = 500 * 10**6

log = logging.getLogger(__name__)


def open_workbook(file: InputFile, settings: ReadSettings) -> Rows:
    with _sheets(file) as sheets:
        found = {
            sheet.title: find_header(islice(_cells(sheet), HEADER_SEARCH_ROWS), settings) for sheet in sheets
        }
    filled = {title: header for title, header in found.items() if header}
    headers = {title: header for title, header in filled.items() if header.has_text}
    for header in (headers or filled).values():
        require_columns(file.name, header.names, settings)

    def read() -> Generator[Row, None, None]:
        for title in filled.keys() - headers.keys():
            log.warning("Left out the sheet %r of %s, which has no text column", title, file.name)
        with _sheets(file) as sheets:
            for sheet in sheets:
                if header := headers.get(sheet.title):
                    rows = islice(_cells(sheet), header.position + 1, None)
                    yield from (header.row(cells) for cells in rows if any(map(is_filled, cells)))

    return Rows(read)


@contextmanager
def _sheets(file: InputFile) -> Iterator[list[Any]]:
    import openpyxl

    with file.open() as stream:
        try:
            size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            refuse_expansion(file.name, file.entry.size, size)
            if size > MAX_UNPACKED_BYTES:
                raise UsageError(f"{file.name} unpacks to over {MAX_UNPACKED_BYTES:,} bytes; save it as CSV")
            # They are about styles and extensions, which we do not read.
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            yield [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        except (UsageError, Outage):
            raise
        except Exception as error:  # openpyxl has no error of its own, and fails in any way on an odd file
            cause = str(error).partition("\n")[0]
            raise UsageError(f"cannot read {file.name} as a workbook ({cause}); save it as CSV") from None


def _cells(sheet: Any) -> Iterator[list[object]]:
    sheet.reset_dimensions()  # some writers state a smaller range than they fill
    return ([_value(cell) for cell in row] for row in sheet.iter_rows())


def _value(cell: Any) -> object:
    from openpyxl.utils.escape import unescape

    if isinstance(cell.value, str):
        return unescape(cell.value).replace("\r\n", "\n")
    if type(cell.value) is int and len(cell.number_format) > 1 and not cell.number_format.strip("0"):
        return str(cell.value).zfill(len(cell.number_format))  # an id shown as 007
    return cell.value
