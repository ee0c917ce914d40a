"""Simplifying and checking from Python."""

import asyncio
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Self, Unpack, overload

import pyarrow as pa

from .corpus.store import Run
from .jobs import check as checking
from .jobs import simplify as simplifying
from .jobs.check import check_job, with_rewrites
from .jobs.in_memory import MakeJob, Session, require_target, wait
from .jobs.settings import Settings, load_settings
from .jobs.simplify import simplify_job
from .options import Options, RunOptions, Target, flags_and_config
from .results import Result, Results
from .shapes import is_a, read_given

if TYPE_CHECKING:
    from .jobs.ray_data import Dataset

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

Texts = str | Iterable[str | None]
Pairs = Iterable[tuple[str | None, str | None]]
"""Each is a source and its rewrite."""
Paths = str | PathLike[str] | Sequence[str | PathLike[str]]


class Mill:
    """Loads its models at the first call, and keeps them until `close` or the end of a `with` block."""

    def __init__(self, **options: Unpack[Options]) -> None:
        # Naming the preset spares each call the search for a GPU.
        self._options = {**options, "preset": _settings(options, None).preset}
        self._sessions: dict[MakeJob, Session] = {}
        self._lock = threading.Lock()

    @overload
    def simplify(self, texts: Texts, target: Target = None) -> list[Result]: ...
    @overload
    def simplify(self, texts: Any, target: Target = None) -> Any: ...
    def simplify(self, texts: Any, target: Target = None) -> Any:
        """One result for each text and target, in order."""
        future, shape = self._submit(simplify_job, texts, _settings(self._options, target))
        return shape(wait(future))

    @overload
    async def simplify_async(self, texts: Texts, target: Target = None) -> list[Result]: ...
    @overload
    async def simplify_async(self, texts: Any, target: Target = None) -> Any: ...
    async def simplify_async(self, texts: Any, target: Target = None) -> Any:
        """The same, leaving the caller's event loop free meanwhile."""
        future, shape = self._submit(simplify_job, texts, _settings(self._options, target))
        return shape(await asyncio.wrap_future(future))

    @overload
    def check(self, pairs: Pairs, target: Target = None) -> list[Result]: ...
    @overload
    def check(self, pairs: Any, target: Target = None) -> Any: ...
    def check(self, pairs: Any, target: Target = None) -> Any:
        """The verdict on rewrites that you have already. It loads no language model."""
        future, shape = self._submit(check_job, pairs, with_rewrites(_settings(self._options, target)))
        return shape(wait(future))

    def close(self) -> None:
        for session in reversed(list(self._sessions.values())):
            session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _submit(
        self, make_job: MakeJob, given: Any, settings: Settings
    ) -> tuple[Future[pa.Table], Callable[[pa.Table], Any]]:
        job, (records, shape) = make_job(settings), read_given(given, settings)
        require_target(records, settings, "a target")
        with self._lock:
            for kind in [kind for kind, session in self._sessions.items() if session.broken]:
                self._sessions.pop(kind).close()
            # The models that simplify can check too.
            session = self._sessions.get(simplify_job) or self._sessions.get(make_job)
            if session is None:
                session = self._sessions[make_job] = Session(job)
            return session.submit(job, records), shape


@overload
def simplify(texts: Texts, target: Target = None, **options: Unpack[Options]) -> list[Result]: ...
@overload
def simplify(
    texts: "Dataset", target: Target = None, *, workers: int = 1, **options: Unpack[Options]
) -> "Dataset": ...
@overload
def simplify(texts: Any, target: Target = None, **options: Unpack[Options]) -> Any: ...
def simplify(texts: Any, target: Target = None, *, workers: int = 1, **options: Unpack[Options]) -> Any:
    """Strings give a list of results. Dicts, a DataFrame, an Arrow table and a Ray Dataset give their like.

    The models are loaded for this call alone; a `Mill` keeps them. A Dataset gets up to `workers` copies.
    """
    if is_a(texts, "ray.data", "Dataset"):
        from .jobs.ray_data import map_dataset

        return map_dataset(texts, simplify_job, _settings(options, target), workers)
    with Mill(**options) as mill:
        return mill.simplify(texts, target)


@overload
def check(pairs: Pairs, target: Target = None, **options: Unpack[Options]) -> list[Result]: ...
@overload
def check(pairs: Any, target: Target = None, *, workers: int = 1, **options: Unpack[Options]) -> Any: ...
def check(pairs: Any, target: Target = None, *, workers: int = 1, **options: Unpack[Options]) -> Any:
    """Like `simplify`, for (original, simplified) pairs, or for rows that have a `simplified` column."""
    if is_a(pairs, "ray.data", "Dataset"):
        from .jobs.ray_data import map_dataset

        return map_dataset(pairs, check_job, with_rewrites(_settings(options, target)), workers)
    with Mill(**options) as mill:
        return mill.check(pairs, target)


def simplify_files(
    inputs: Paths, run: str | PathLike[str], target: Target = None, **options: Unpack[RunOptions]
) -> Results:
    """Like `levelmill simplify INPUT... -o RUN`. The same call again resumes."""
    return _stored(simplifying.simplify, inputs, run, target, options)


def check_files(
    inputs: Paths, run: str | PathLike[str], target: Target = None, **options: Unpack[RunOptions]
) -> Results:
    """Like `levelmill check INPUT... -o RUN`. The same call again resumes."""
    return _stored(checking.check, inputs, run, target, options)


def _stored(
    command: Callable[..., Run],
    inputs: Paths,
    run: str | PathLike[str],
    target: Target,
    options: Mapping[str, Any],
) -> Results:
    paths = [inputs] if isinstance(inputs, str | PathLike) else inputs
    command([fspath(path) for path in paths], fspath(run), *flags_and_config(options, RunOptions, target))
    results = Results(run)
    results.report()
    return results


def _settings(options: Mapping[str, Any], target: Target) -> Settings:
    return load_settings(*flags_and_config(options, Options, target))
