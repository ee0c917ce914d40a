"""Expanding the `extra` column into one set of columns for all of a run's shards."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import pyarrow as pa

from ..rules.errors import UsageError

JSON_FIELD = {b"levelmill": b"json"}
"""Marks a string column whose cells are JSON, since the values were nested or of mixed types."""

# Excel's limit. Past it, rows hold data in their keys, and a table of them would be nearly all gaps.
_MAX_COLUMNS = 16_384
_TYPES = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


@dataclass(frozen=True, slots=True)
class Widening:
    ours: tuple[pa.Field, ...]
    theirs: dict[str, pa.Field]
    """By the name that the input gave each."""

    @classmethod
    def of(cls, schema: pa.Schema, tables: Iterable[pa.Table]) -> Self:
        ours = tuple(field for field in schema if field.name != "extra")
        kinds: defaultdict[str, set[type]] = defaultdict(set)
        for table in tables:
            for extra in _extras(table):
                for name, value in extra.items():
                    kinds[name].add(_kind(value))
            if len(ours) + len(kinds) > _MAX_COLUMNS:
                raise UsageError(
                    f"the input has over {_MAX_COLUMNS:,} column names; read the run's data/ instead"
                )
        names = free_names(list(kinds), {field.name for field in ours})
        return cls(ours, {name: _field(names[name], found - {type(None)}) for name, found in kinds.items()})

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([*self.ours, *self.theirs.values()])

    def apply(self, table: pa.Table) -> pa.Table:
        extras = _extras(table)
        columns = [table[field.name] for field in self.ours]
        for name, field in self.theirs.items():
            values = [extra.get(name) for extra in extras]
            if field.metadata == JSON_FIELD:
                values = [
                    None if value is None else json.dumps(value, ensure_ascii=False) for value in values
                ]
            columns.append(pa.array(values, field.type))
        return pa.table(columns, schema=self.schema)


def _extras(table: pa.Table) -> list[dict[str, Any]]:
    if "extra" not in table.column_names:
        return [{}] * table.num_rows
    # One call for all rows is several times quicker than one for each.
    return list(json.loads(f"[{','.join(extra or '{}' for extra in table['extra'].to_pylist())}]"))


def _kind(value: object) -> type:
    return object if isinstance(value, int) and not -(2**63) <= value < 2**63 else type(value)


def _field(name: str, kinds: set[type]) -> pa.Field:
    kind = next(iter(kinds), str)
    if len(kinds) <= 1 and kind in _TYPES:
        return pa.field(name, _TYPES[kind])
    return pa.field(name, pa.string(), metadata=JSON_FIELD)


def free_names(theirs: list[str], ours: set[str]) -> dict[str, str]:
    """Spreadsheets and SQL ignore letter case, so `Status` is as much in the way as `status`."""
    taken = ours | {name.casefold() for name in theirs}
    names = {}
    for name in theirs:
        free = name
        if name.casefold() in ours:
            while free.casefold() in taken:
                free = f"input_{free}"
            taken.add(free.casefold())
        names[name] = free
    return names
