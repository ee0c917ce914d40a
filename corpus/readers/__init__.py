"""Streaming readers. A new format is one function that returns `Rows`, and one entry in `FORMATS`."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath

from ...rules.errors import UsageError
from ..files import InputFile
from ..records import Record
from ..settings import ReadSettings, RowUnit
from .delimited import open_delimited
from .jsons import open_json, open_json_lines
from .parquet import open_parquet
from .plain import open_markdown, open_text
from .rows import Rows, columns_for, to_record
from .streams import COMPRESSIONS, refuse_bomb
from .xlsx import open_workbook


@dataclass(frozen=True, slots=True)
class Format:
    open: Callable[[InputFile, ReadSettings], Rows]
    compressible: bool = True


FORMATS = {
    ".jsonl": Format(open_json_lines),
    ".ndjson": Format(open_json_lines),
    ".json": Format(open_json),
    ".parquet": Format(open_parquet, compressible=False),
    ".csv": Format(open_delimited),
    ".tsv": Format(open_delimited),
    ".xlsx": Format(open_workbook, compressible=False),
    ".txt": Format(open_text),
    ".md": Format(open_markdown),
}
_EXPORT_COLUMNS = {"source_file", "source_row", "original", "simplified", "status"}
_FOR_PANDOC = (".docx", ".odt", ".rtf", ".epub", ".html", ".htm")


@dataclass(frozen=True, slots=True)
class Source:
    """A file whose columns have been checked."""

    name: str
    rows: Rows
    settings: ReadSettings

    @property
    def encoding(self) -> str | None:
        return self.rows.encoding

    @property
    def row_unit(self) -> RowUnit | None:
        """What a row is, if the file is plain text."""
        return self.rows.row_unit

    def is_export(self) -> bool:
        with closing(self.rows.read()) as rows:
            return any(row.cells.keys() >= _EXPORT_COLUMNS for row in islice(rows, 1))

    def records(self) -> Generator[Record, None, None]:
        # Plain text has no columns for the flags to name, and may share a folder with files that do.
        settings = ReadSettings() if self.row_unit else self.settings
        with closing(self.rows.read()) as rows:
            for position, row in enumerate(rows, 1):
                yield to_record(row, columns_for(row.cells, settings), self.name, position)


def is_readable(name: str) -> bool:
    return _format(name) is not None


def unreadable_advice(name: str) -> str:
    suffix = _suffixes(name)[1]
    if suffix == ".pdf":
        return "convert it first, with `pdftotext NAME.pdf`"
    if suffix in _FOR_PANDOC:
        return f"convert it first, with `pandoc NAME{suffix} -t gfm -o NAME.md`"
    return f"an input's name must end in {' '.join(FORMATS)} (text formats may add {' '.join(COMPRESSIONS)})"


def open_source(file: InputFile, settings: ReadSettings) -> Source:
    found = _format(file.entry.name)
    if found is None:
        raise UsageError(f"cannot read {file.url}: {unreadable_advice(file.entry.name)}")
    file = file.preloaded()
    if _suffixes(file.entry.name)[1] in COMPRESSIONS:
        refuse_bomb(file)
    rows = found.open(file, settings)
    if rows.row_unit and settings.simplified_column:
        raise UsageError(f"{file.name} is plain text; give tables that hold each source beside its rewrite")
    return Source(file.name, rows, settings)


def check_input(file: InputFile, settings: ReadSettings) -> None:
    """Raise UsageError if the file cannot be read at all, or lacks the text or id column."""
    open_source(file, settings)


def read_records(file: InputFile, settings: ReadSettings) -> Generator[Record, None, None]:
    """The file's rows in order, at most `settings.limit` of them."""
    with closing(open_source(file, settings).records()) as records:
        yield from islice(records, settings.limit)


def _format(name: str) -> Format | None:
    inner, last = _suffixes(name)
    if last not in COMPRESSIONS:
        return FORMATS.get(last)
    found = FORMATS.get(inner)
    return found if found and found.compressible else None


def _suffixes(name: str) -> list[str]:
    return ["", "", *PurePosixPath(name.lower()).suffixes][-2:]
