"""Rows of a test file or a run, with the columns that evaluating, predicting and training look for."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from ...corpus.inputs import InputFile, find_inputs
from ...corpus.readers import Source, open_source
from ...corpus.readers.rows import Row, find_columns, to_record
from ...corpus.settings import ReadSettings
from ...corpus.store import Run
from ...rules.errors import UsageError
from ...rules.levels import Level
from ...rules.outcomes import Reason, Status


@dataclass(frozen=True, slots=True)
class Line:
    where: str
    """The file and row, for an error to name."""
    id: str
    cells: Mapping[str, object]

    def get(self, name: str) -> object:
        """A column's value, whatever its name's letter case."""
        column = find_columns(tuple(self.cells), name, None).text
        return None if column is None else self.cells[column]

    def text(self, name: str) -> str | None:
        value = self.get(name)
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, int | float):  # a spreadsheet's cell that holds a number alone
            return str(value)
        raise UsageError(f"{self.where}: {name} must be text")

    @property
    def original(self) -> str | None:
        found = (self.text(name) for name in ("original", "text"))
        return next((text for text in found if text and text.strip()), None)

    @property
    def simplified(self) -> str | None:
        """None if the row was not delivered. CSV has no null, so there the status says it."""
        return None if self.get("status") in (Status.FAILED, Status.SKIPPED) else self.text("simplified")

    def listed(self, name: str) -> list[object]:
        value = self.get(name)
        if isinstance(value, str) and value.startswith(('["', "[{", "[]")):  # a list, as a CSV cell holds it
            with suppress(ValueError):
                value = json.loads(value)
        return [each for each in (value if isinstance(value, list) else [value]) if each not in (None, "")]

    @property
    def references(self) -> tuple[str, ...]:
        listed = self.listed("references") or self.listed("reference")
        if not all(isinstance(each, str) for each in listed):
            raise UsageError(f"{self.where}: a reference must be text, and references a list of texts")
        return tuple(each for each in map(str, listed) if each.strip())

    def level(self, name: str) -> Level | None:
        value = self.text(name)
        try:
            return Level.parse(value) if value and value.strip() else None
        except ValueError as error:
            if self.get("reason") == Reason.BAD_TARGET:
                return None
            raise UsageError(f"{self.where}: {name} {error}") from None


def is_cyrillic(text: str) -> bool:
    letters = ["\u0400" <= letter <= "\u04ff" for letter in text[:400] if letter.isalpha()]
    return 2 * sum(letters) > len(letters)


def is_run(url: str) -> bool:
    return (url.startswith("s3://") or Path(url).is_dir()) and Run(url).exists()


def read_lines(url: str, *columns: str) -> Iterator[Line]:
    """The rows of a run, or of one file that has at least one of `columns`."""
    return _run_lines(Run(url)) if is_run(url) else _file_lines(url, columns)


def _run_lines(run: Run) -> Iterator[Line]:
    rows = (row for table in run.tables() for row in table.to_pylist())
    for position, row in enumerate(rows, 1):
        extra = json.loads(row.pop("extra", None) or "{}")
        yield Line(f"{run.url}, row {position}", str(row.get("id")), extra | row)


def _file_lines(url: str, columns: tuple[str, ...]) -> Iterator[Line]:
    files = find_inputs([url])
    if len(files) > 1:
        raise UsageError(f"{url} is not a levelmill run, and holds several files; name one of them")
    source = _open(files[0], columns)
    if source.row_unit:
        raise UsageError(f"{url} is plain text; give a table with a column named {' or '.join(columns)}")
    with closing(source.rows.read()) as rows:
        for position, row in enumerate(rows, 1):
            if row.fault:
                raise UsageError(f"{url}, row {position} cannot be read ({row.fault}); mend or remove it")
            yield Line(f"{url}, row {position}", _id(row, source.name, position), row.cells)


def _open(file: InputFile, columns: tuple[str, ...]) -> Source:
    errors = []
    for column in columns:
        try:
            return open_source(file, ReadSettings(text_column=column))
        except UsageError as error:
            errors.append(str(error))
    # These commands have no such flag.
    raise UsageError(errors[0].replace("give --text-column one of", "its columns are"))


def _id(row: Row, file: str, position: int) -> str:
    """The id that `simplify` gives this row, so that a run joins the file that it was made from."""
    return to_record(row, find_columns(tuple(row.cells), None, None), file, position).id
