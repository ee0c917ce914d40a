"""Parquet, a few rows at a time."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from ...rules.errors import UsageError
from ..files import InputFile
from ..settings import ReadSettings
from .rows import Row, Rows, require_columns
from .streams import refuse_expansion

_BATCH_ROWS = 256
_BATCH_BYTES = 8 * 2**20


def open_parquet(file: InputFile, settings: ReadSettings) -> Rows:
    with _opened(file) as parquet:
        require_columns(file.name, parquet.schema_arrow.names, settings)
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        refuse_expansion(file.name, file.entry.size, sum(group.total_byte_size for group in groups))

    def read() -> Generator[Row, None, None]:
        with _opened(file) as parquet:
            for number in range(parquet.num_row_groups):
                group = parquet.metadata.row_group(number)
                fitting = _BATCH_BYTES * group.num_rows // max(1, group.total_byte_size)
                for batch in parquet.iter_batches(
                    max(1, min(_BATCH_ROWS, fitting)), [number], use_threads=False
                ):
                    yield from table_rows(batch)

    return Rows(read)


def table_rows(table: pa.Table | pa.RecordBatch) -> Iterator[Row]:
    names = table.schema.names
    for cells in zip(*map(_values, table.columns), strict=True):
        yield Row(dict(zip(names, cells, strict=True)))


@contextmanager
def _opened(file: InputFile) -> Iterator[pq.ParquetFile]:
    with file.open() as stream:
        try:
            yield pq.ParquetFile(stream, buffer_size=_BATCH_BYTES, pre_buffer=False)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            cause = str(error).partition("\n")[0]
            raise UsageError(f"cannot read {file.name} as Parquet: {cause}") from None


def _values(column: pa.Array) -> list[object]:
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type) or pa.types.is_time(column.type):
        column = column.cast(pa.string())  # Python's types hold neither nanoseconds nor every year
    try:
        return list(column.to_pylist())
    except UnicodeDecodeError:
        cells = column.cast(pa.large_binary()).to_pylist()
        return [None if cell is None else cell.decode(errors="surrogateescape") for cell in cells]
