"""A shard: a run of consecutive rows that is staged, worked on and committed as one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from ..rules.levels import Level
from ..rules.outcomes import Reason
from .records import Record

# Other columns cost no model time, so they only end a shard to bound its memory.
_MAX_EXTRA_CHARS = 32 * 2**20

ROW_KEY = ("source_file", "source_row", "target_cefr")

_STAGED = pa.schema(
    [
        ("source_file", pa.string()),
        ("source_row", pa.int64()),
        ("id", pa.string()),
        ("text", pa.string()),
        ("extra", pa.string()),
        ("target", pa.int8()),
        ("max_rounds", pa.int64()),
        ("unusable", pa.string()),
        ("rewrite", pa.string()),
    ]
)


@dataclass(frozen=True, slots=True)
class Shard:
    name: str
    rows: int
    generation: int = 0
    staging: str = ""
    """The folder of the run that holds its input."""
    replaces: int | None = None
    """For a retry of some of its rows, the generation that holds the others."""

    @property
    def input_file(self) -> str:
        return f"{self.staging}/{self.name}.parquet"

    @property
    def begun_file(self) -> str:
        return f"{self.staging}/{self.name}.begun.parquet"

    @property
    def data_file(self) -> str:
        return f"data/{self.name}.g{self.generation:02d}.parquet"

    @property
    def trace_file(self) -> str:
        return f"trace/{self.name}.g{self.generation:02d}.jsonl"


@dataclass(frozen=True, slots=True)
class Begun:
    """The results of a shard's first rows, kept when a spending limit stopped it."""

    rows: int
    table: pa.Table
    trace: bytes

    def encode(self) -> bytes:
        return encode_table(self.table.replace_schema_metadata({"rows": str(self.rows), "trace": self.trace}))

    @classmethod
    def decode(cls, content: bytes) -> "Begun":
        table = decode_table(content)
        notes = table.schema.metadata
        return cls(int(notes[b"rows"]), table.replace_schema_metadata(), notes[b"trace"])


def spliced(old: pa.Table, redone: pa.Table) -> pa.Table:
    """`old` with the rows of `redone` in their places. A row's tokens are those of all its tries."""
    new = {tuple(row[name] for name in ROW_KEY): row for row in redone.to_pylist()}
    rows = old.to_pylist()
    for row in rows:
        if again := new.get(tuple(row[name] for name in ROW_KEY)):
            row |= again | {name: row[name] + again[name] for name in ("prompt_tokens", "completion_tokens")}
    return pa.Table.from_pylist(rows, old.schema)


def cut(records: Iterable[Record], max_rows: int, max_chars: int) -> Iterator[list[Record]]:
    """A row longer than `max_chars` gets a shard to itself."""
    group: list[Record] = []
    chars = extra = 0
    for record in records:
        length = record.characters
        if group and (len(group) >= max_rows or chars + length > max_chars or extra > _MAX_EXTRA_CHARS):
            yield group
            group, chars, extra = [], 0, 0
        group.append(record)
        chars += length
        extra += len(record.extra)
    if group:
        yield group


def encode_records(records: Sequence[Record]) -> bytes:
    columns = {name: [getattr(record, name) for record in records] for name in _STAGED.names}
    return encode_table(pa.table(columns, _STAGED))


def decode_records(content: bytes) -> list[Record]:
    return [
        Record(
            **row
            | {
                "target": None if row["target"] is None else Level(row["target"]),
                "unusable": row["unusable"] and Reason(row["unusable"]),
            }
        )
        for row in decode_table(content).to_pylist()
    ]


def encode_table(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return bytes(sink.getvalue())


def decode_table(content: bytes, columns: Sequence[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(columns, use_threads=False)
