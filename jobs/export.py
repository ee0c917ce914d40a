"""`levelmill export`: a run's rows as one file, in input order."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from ..corpus.places import locate
from ..corpus.store import Run, Shard
from ..corpus.widening import Widening
from ..corpus.writers import WRITERS, Writer
from ..rules.errors import UsageError
from ..rules.outcomes import Status

_TSAR_SCHEMA = pa.schema([("text_id", pa.string()), ("simplified", pa.string())])


@dataclass(frozen=True, slots=True)
class Exported:
    rows: int
    unfinished: bool
    fallbacks: int = 0
    """Rows of a .txt or TSAR file that have no rewrite, and hold their source text."""


def export(run_url: str, output: str, statuses: Sequence[Status] = (), tsar: bool = False) -> Exported:
    suffix = PurePosixPath(output).suffix.lower()
    write = _writer(output, suffix, tsar)
    run = Run(run_url)
    run.manifest()
    place, name = locate(output)
    _protect_run(run, f"{place.url}/{name}")
    unfinished = not run.finished()
    selection = _Selection(run, run.committed(), statuses)
    schema = selection.schema()
    if tsar:
        schema, tables = _TSAR_SCHEMA, _tsar_tables(selection)
    elif suffix == ".txt":
        tables = selection.with_fallback()
    else:
        widening = Widening.of(schema, selection.tables(["status", "extra"]))
        schema, tables = widening.schema, map(widening.apply, selection.tables())
    with place.replacing(name) as path:
        write(path, schema, tables)
    return Exported(selection.rows, unfinished, selection.fallbacks)


@dataclass(slots=True)
class _Selection:
    """Fixed shards, so that both passes over a run that is still going see the same rows."""

    run: Run
    shards: list[Shard]
    statuses: Sequence[str]
    rows: int = 0
    fallbacks: int = 0

    def schema(self) -> pa.Schema:
        if not self.shards:
            raise UsageError(f"{self.run.url} has no finished rows yet; run the command that began it again")
        return self.run.table(self.shards[0]).schema

    def tables(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        self.rows = 0
        wanted = pa.array([str(status) for status in self.statuses], pa.string())
        for table in self.run.tables(columns, self.shards):
            kept = table.filter(pc.is_in(table["status"], wanted)) if self.statuses else table
            self.rows += kept.num_rows
            yield kept

    def with_fallback(self) -> Iterator[pa.Table]:
        for table in self.tables(["status", "id", "original", "simplified"]):
            self.fallbacks += table["simplified"].null_count
            text = pc.coalesce(table["simplified"], table["original"], "")
            yield pa.table({"text_id": table["id"], "simplified": text})


def _tsar_tables(selection: _Selection) -> Iterator[pa.Table]:
    seen = set()
    for table in selection.with_fallback():
        for text_id in table["text_id"].to_pylist():
            if text_id in seen:
                raise UsageError(
                    f"a TSAR submission needs each id once, but {json.dumps(text_id)} is repeated"
                )
            seen.add(text_id)
        yield table


def _writer(output: str, suffix: str, tsar: bool) -> Writer:
    if tsar and suffix != ".jsonl":
        raise UsageError(f"a TSAR submission is JSON Lines; end the name {output} in .jsonl")
    if suffix not in WRITERS:
        raise UsageError(f"cannot export to {output}; end its name in one of {' '.join(WRITERS)}")
    return WRITERS[suffix]


def _protect_run(run: Run, output: str) -> None:
    if output.startswith((f"{run.url}/data/", f"{run.url}/staged/")):
        raise UsageError(f"{output} would be taken for part of the run; export it somewhere else")
