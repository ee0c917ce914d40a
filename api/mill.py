"""Simplifying from Python."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Self, Unpack, overload

import pyarrow as pa

from .corpus.readers.memory import text_records
from .jobs import simplify as driver
from .jobs.in_memory import Session, read_table, require_target, wait
from .jobs.settings import Settings, load_settings
from .options import Options, RunOptions, Target, flags_and_config
from .results import Result, Results

if TYPE_CHECKING:
    from .jobs.ray_data import Dataset

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


class Mill:
    """Loads its models at the first call, and keeps them until `close` or the end of a `with` block."""

    def __init__(self, **options: Unpack[Options]) -> None:
        settings = _settings(options, None)
        self._options = {**options, "preset": settings.preset}  # which spares each call the search for a GPU
        self._job = driver.simplify_job(settings)
        self._session: Session | None = None
        self._lock = threading.Lock()

    @overload
    def simplify(self, texts: str | Iterable[str | None], target: Target = None) -> list[Result]: ...
    @overload
    def simplify(self, texts: pa.Table, target: Target = None) -> pa.Table: ...
    def simplify(self, texts: Any, target: Target = None) -> Any:
        """One result for each text and target, in order."""
        future, shape = self._submit(texts, target)
        return shape(wait(future))

    @overload
    async def simplify_async(
        self, texts: str | Iterable[str | None], target: Target = None
    ) -> list[Result]: ...
    @overload
    async def simplify_async(self, texts: pa.Table, target: Target = None) -> pa.Table: ...
    async def simplify_async(self, texts: Any, target: Target = None) -> Any:
        """The same, leaving the caller's event loop free meanwhile."""
        future, shape = self._submit(texts, target)
        return shape(await asyncio.wrap_future(future))

    def close(self) -> None:
        if self._session:
            self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _submit(self, texts: Any, target: Target) -> tuple[Future[pa.Table], Callable[[pa.Table], Any]]:
        settings = _settings(self._options, target)
        shape: Callable[[pa.Table], Any] = _as_results
        if isinstance(texts, pa.Table):
            records, shape = read_table(texts, settings)
        else:
            records = text_records(_texts(texts))
        require_target(records, settings, "a target")
        with self._lock:
            if self._session is None or self._session.broken:
                self.close()
                self._session = Session(self._job)
            return self._session.submit(driver.simplify_job(settings), records), shape


@overload
def simplify(
    texts: str | Iterable[str | None], target: Target = None, **options: Unpack[Options]
) -> list[Result]: ...
@overload
def simplify(
    texts: "Dataset", target: Target = None, *, workers: int = 1, **options: Unpack[Options]
) -> "Dataset": ...
@overload
def simplify(texts: pa.Table, target: Target = None, **options: Unpack[Options]) -> pa.Table: ...
def simplify(texts: Any, target: Target = None, *, workers: int = 1, **options: Unpack[Options]) -> Any:
    """Strings give a list of results, an Arrow table a table, and a Ray Dataset a lazy Dataset.

    The models are loaded for this call alone; a `Mill` keeps them. A Dataset gets up to `workers` copies.
    """
    if _is_dataset(texts):
        from .jobs.ray_data import simplify_dataset

        return simplify_dataset(texts, _settings(options, target), workers)
    with Mill(**options) as mill:
        return mill.simplify(texts, target)


def simplify_files(
    inputs: str | PathLike[str] | Sequence[str | PathLike[str]],
    run: str | PathLike[str],
    target: Target = None,
    **options: Unpack[RunOptions],
) -> Results:
    """Like `levelmill simplify INPUT... -o RUN`. The same call again resumes."""
    paths = [inputs] if isinstance(inputs, str | PathLike) else inputs
    flags, config = flags_and_config(options, RunOptions, target)
    driver.simplify([fspath(path) for path in paths], fspath(run), flags, config)
    results = Results(run)
    results.report()
    return results


def _settings(options: Mapping[str, Any], target: Target) -> Settings:
    return load_settings(*flags_and_config(options, Options, target))


def _is_dataset(texts: object) -> bool:
    """Without importing Ray, which a caller who has a Dataset has done."""
    return "ray.data" in sys.modules and isinstance(texts, sys.modules["ray.data"].Dataset)


def _texts(texts: Any) -> Iterable[object]:
    if isinstance(texts, str):
        return [texts]
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        return list(texts.to_pylist())
    # Iterating over these would give their column names or bytes, and no error.
    if isinstance(texts, Mapping | bytes) or hasattr(texts, "columns"):
        raise TypeError(
            f"give strings or an Arrow table (pyarrow.table makes one), not {type(texts).__name__}"
        )
    return list(texts)


def _as_results(table: pa.Table) -> list[Result]:
    return [Result.of(row) for row in table.to_pylist()]
