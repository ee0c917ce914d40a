"""What a caller may give, and its results in the same shape."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from .corpus.readers.memory import dict_records, text_records
from .corpus.readers.rows import Columns
from .corpus.records import Record
from .jobs.in_memory import Beside, read_table
from .jobs.settings import Settings
from .results import Result

Given = tuple[list[Record], Callable[[pa.Table], Any]]
"""The rows, and a function that turns the table of their results into what the caller gets."""
_PAIR = Columns("original", None, None, None, "simplified")


def read_given(given: Any, settings: Settings) -> Given:
    if is_a(given, "pandas", "DataFrame"):
        return _frame(given.rename(columns=str), settings)
    if isinstance(given, pa.Array | pa.ChunkedArray):
        given = given.to_pylist()
    elif hasattr(given, "columns") and hasattr(given, "__arrow_c_stream__"):
        return read_table(pa.table(given), settings)
    # Iterating over these would give their column names or bytes, and no error.
    elif isinstance(given, Mapping | bytes) or hasattr(given, "columns"):
        raise TypeError(
            f"give strings, a list of dicts, a DataFrame or an Arrow table, not {type(given).__name__}"
        )
    rows: list[Any] = [given] if isinstance(given, str) else list(given)
    if isinstance(next((row for row in rows if row is not None), None), Mapping):
        return _dicts([row or {} for row in rows], settings)
    if not settings.reading.simplified_column:
        return text_records(rows), _as_results
    if not all(isinstance(row, tuple | list) and len(row) == 2 for row in rows):
        raise TypeError("give a list of (original, simplified) pairs or of dicts, or a table")
    return dict_records((dict(zip(_PAIR.names, row, strict=True)) for row in rows), _PAIR), _as_results


def is_a(value: object, module: str, name: str) -> bool:
    """Without importing the library, which a caller who has such a value has done."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _dicts(rows: Sequence[Mapping[str, Any]], settings: Settings) -> Given:
    beside = Beside.of(list(dict.fromkeys(name for row in rows for name in row)), settings)

    def shape(results: pa.Table) -> list[dict[str, Any]]:
        ours, positions, names = beside.layout(results)
        return [
            row | {free: rows[at].get(name) for name, free in names.items()}
            for row, at in zip(ours.to_pylist(), positions, strict=True)
        ]

    return dict_records(rows, beside.columns), shape


def _frame(frame: Any, settings: Settings) -> Given:
    """Not through Arrow, which refuses a column of mixed types."""
    beside = Beside.of(list(frame.columns), settings)

    def shape(results: pa.Table) -> Any:
        ours, positions, names = beside.layout(results)
        theirs = frame.iloc[positions]
        found = ours.to_pandas().set_index(theirs.index)
        for name, free in names.items():
            found[free] = theirs[name].array
        return found

    return dict_records(frame[beside.columns.names].to_dict("records"), beside.columns), shape


def _as_results(table: pa.Table) -> list[Result]:
    return [Result.of(row) for row in table.to_pylist()]
