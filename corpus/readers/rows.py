"""A row as a format yields it, and how it becomes a record."""

import base64
import json
import math
import re
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import astuple, dataclass
from datetime import date, time
from functools import lru_cache
from typing import Any, NamedTuple

from ...rules.errors import UsageError
from ...rules.levels import Level
from ...rules.outcomes import Reason
from ..records import Record
from ..settings import ReadSettings, RowUnit

# Six times the length of War and Peace. It bounds the memory that one row can take.
MAX_ROW_CHARS = 20_000_000
# Far past any use; a larger number is some other column's value.
_MOST_ROUNDS = 1000
_SURROGATE = re.compile("[\ud800-\udfff]")
_OF_A_REWRITE = {Reason.EMPTY_TEXT: Reason.EMPTY_REPLY, Reason.NOT_TEXT: Reason.NOT_A_REWRITE}
_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


class Row(NamedTuple):
    cells: Mapping[str, object]
    fault: Reason | None = None
    raw: str | None = None
    """What stands in for the text of a row that could not be split into cells."""


@dataclass(frozen=True, slots=True)
class Rows:
    """A file's rows, and what was decided in order to read them."""

    read: Callable[[], Generator[Row, None, None]]
    encoding: str | None = None
    row_unit: RowUnit | None = None


@dataclass(frozen=True, slots=True)
class Columns:
    text: str | None
    id: str | None
    target: str | None
    max_rounds: str | None
    rewrite: str | None = None
    """If rewrites are wanted, this is set even for a row that lacks one."""

    @property
    def names(self) -> list[str]:
        return [name for name in dict.fromkeys(astuple(self)) if name]


@lru_cache(maxsize=256)
def find_columns(
    names: tuple[str, ...],
    text_column: str | None,
    id_column: str | None,
    simplified_column: str | None = None,
) -> Columns:
    rewrite = simplified_column and (find_columns(names, simplified_column, None).text or simplified_column)
    names = tuple(name for name in names if name != rewrite)
    loosely = {_fold(name): name for name in reversed(names)}

    def find(*wanted: str) -> str | None:
        found = (name if name in names else loosely.get(_fold(name)) for name in wanted)
        return next(filter(None, found), None)

    return Columns(
        find(text_column) if text_column else find("text", "original"),
        find(id_column) if id_column else find("id", "text_id"),
        find("target_cefr"),
        find("max_rounds"),
        rewrite,
    )


def columns_for(names: Iterable[str], settings: ReadSettings) -> Columns:
    return find_columns(tuple(names), settings.text_column, settings.id_column, settings.simplified_column)


def require_columns(file: str, names: Iterable[str], settings: ReadSettings) -> None:
    names = tuple(names)
    columns = columns_for(names, settings)
    if columns.text is None:
        wanted = repr(settings.text_column) if settings.text_column else "'text' or 'original'"
        raise UsageError(f"{file} has no text column {wanted}; give --text-column one of: {_listed(names)}")
    if settings.id_column and columns.id is None:
        raise UsageError(
            f"{file} has no column {settings.id_column!r}; give --id-column one of: {_listed(names)}"
        )
    if columns.rewrite and columns.rewrite not in names:
        raise UsageError(
            f"{file} has no column {columns.rewrite!r}; give --simplified-column one of: {_listed(names)}"
        )


def too_long(file: str, advice: str = "split it") -> UsageError:
    return UsageError(f"{file} has a row of more than {MAX_ROW_CHARS:,} characters; {advice}")


def byte_fault(text: str) -> Reason | None:
    """Decoding leaves a lone surrogate where a byte was invalid."""
    try:
        text.encode()  # many times quicker than a search
    except UnicodeEncodeError:
        return Reason.INVALID_BYTES
    return None


def to_record(row: Row, columns: Columns, file: str, position: int) -> Record:
    cell: Callable[[Any], object] = row.cells.get
    text, text_fault = _text(cell(columns.text) if row.raw is None else row.raw)
    target, target_fault = _target(cell(columns.target)) if columns.target else (None, None)
    max_rounds, rounds_fault = _max_rounds(cell(columns.max_rounds)) if columns.max_rounds else (None, None)
    rewrite, rewrite_fault = _rewrite(cell(columns.rewrite)) if columns.rewrite else (None, None)
    # A target that is no level stays among the other columns, for the user to see.
    used = (columns.text, columns.id, columns.rewrite, None if target_fault else columns.target)
    extra = {name: value for name, value in row.cells.items() if name not in used}
    row_id = cell(columns.id)
    record = Record(
        source_file=file,
        source_row=position,
        id=f"{file}:{position}" if _is_blank(row_id) else _storable(_as_text(row_id)),
        text=_storable(text) if text and text_fault else text,
        extra=_storable(_as_json(extra)) if extra else "{}",
        target=target,
        max_rounds=max_rounds,
        unusable=row.fault or text_fault or target_fault or rounds_fault or rewrite_fault,
        rewrite=rewrite and _storable(rewrite),
    )
    if max(record.characters, len(record.extra)) > MAX_ROW_CHARS:
        raise too_long(file)
    return record


def _text(value: object) -> tuple[str | None, Reason | None]:
    if isinstance(value, bytes):  # older writers store Parquet strings as binary
        value = value.decode(errors="surrogateescape")
    if isinstance(value, str):
        return value, Reason.EMPTY_TEXT if _is_blank(value) else byte_fault(value)
    return (None, Reason.EMPTY_TEXT) if _is_blank(value) else (_as_text(value), Reason.NOT_TEXT)


def _rewrite(value: object) -> tuple[str | None, Reason | None]:
    text, fault = _text(value)
    return text, fault and _OF_A_REWRITE.get(fault, fault)


def _target(value: object) -> tuple[Level | None, Reason | None]:
    try:
        return None if _is_blank(value) else Level.parse(_as_text(value)), None
    except ValueError:
        return None, Reason.BAD_TARGET


def _max_rounds(value: object) -> tuple[int | None, Reason | None]:
    if _is_blank(value):
        return None, None
    try:
        number = float(_as_text(value))  # pandas saves a column of whole numbers with a gap in it as 3.0
    except ValueError:
        return None, Reason.BAD_MAX_ROUNDS
    if number.is_integer() and 1 <= number <= _MOST_ROUNDS:
        return int(number), None
    return None, Reason.BAD_MAX_ROUNDS


def _is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or (isinstance(value, float) and math.isnan(value))


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        value = value.decode() if value.isascii() else value
    plain = _plain(value)
    return plain if isinstance(plain, str) else _as_json(plain)


def _as_json(value: object) -> str:
    try:
        return _JSON.encode(value)
    except (TypeError, ValueError):
        return _JSON.encode(_plain(value))


def _plain(value: object) -> object:
    """The nearest value that JSON can hold."""
    match value:
        case float() if not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        case None | str() | int() | float():
            return value
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case date() | time():
            return value.isoformat()
        case bytes():
            return base64.b64encode(value).decode()
    return str(value)


def _storable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text) if byte_fault(text) else text


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _listed(names: tuple[str, ...]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:30]) + (", ..." if len(names) > 30 else "")
