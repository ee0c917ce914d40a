"""A folder of documents back as a folder, under the same names."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import groupby
from operator import itemgetter
from pathlib import PurePosixPath
from posixpath import commonpath
from typing import Any, TextIO

from ...corpus.manifest import PlannedFile
from ...corpus.places import Place, open_place
from ...corpus.readers.streams import COMPRESSIONS
from ...rules.errors import UsageError
from .selection import Choice, Selection

_BETWEEN_ROWS = {"line": "\n", "paragraph": "\n\n", "file": ""}


def export_folder(selection: Selection, output: str) -> int:
    """Returns the number of files written."""
    run, place = selection.run, open_place(output)
    manifest = run.manifest()
    _refuse_gaps(manifest.inputs, selection.choice, run.finished())
    if next(place.list(), None):
        raise UsageError(f"{output} holds files already; give -o a new folder")
    names, units = _output_names(manifest.inputs), {file.name: file.row_unit for file in manifest.inputs}
    by_level = len(manifest.settings.get("target") or ()) > 1
    tables = selection.with_fallback(["source_file", "source_row", "target_cefr"])
    written = 0
    for source, rows in groupby(
        (row for table in tables for row in table.to_pylist()), itemgetter("source_file")
    ):
        written += _write(place, names[source], rows, _BETWEEN_ROWS[str(units[source])], by_level)
    return written


def _write(place: Place, name: str, rows: Iterable[dict[str, Any]], between: str, by_level: bool) -> int:
    streams: dict[str, TextIO] = {}
    with ExitStack() as stack:
        for row in rows:
            target = f"{row['target_cefr']}/{name}" if by_level else name
            if target in streams:
                streams[target].write(between)
            else:
                path = stack.enter_context(place.replacing(target))
                streams[target] = stack.enter_context(path.open("w", encoding="utf-8", newline="\n"))
                stack.callback(streams[target].write, "\n")
            streams[target].write(row["simplified"])
    return len(streams)


def _refuse_gaps(files: Sequence[PlannedFile], choice: Choice, finished: bool) -> None:
    """A document is written whole or not at all."""
    if table := next((file.name for file in files if file.row_unit is None), None):
        raise UsageError(
            f"{table} is a table, not a document; end the name after -o in .jsonl, .csv or the like"
        )
    if choice.by_part:
        raise UsageError("a folder holds whole documents; leave out --by part, or export to a file")
    if not finished:
        raise UsageError("the run is not finished, so documents could have gaps; run its command again")
    for file in (file for file in files if file.row_unit != "file"):
        if not file.complete:
            raise UsageError(f"--limit stopped the run inside {file.name}; run it again with no --limit")
        if choice.statuses or choice.min_share or choice.max_risk is not None:
            raise UsageError(f"a filter would leave gaps in {file.name}, which was not read with --rows file")


def _output_names(files: Sequence[PlannedFile]) -> dict[str, str]:
    """Objects are named by their URLs, so they are given paths below the prefix that they share."""
    remote = [PurePosixPath(file.name).parent for file in files if "://" in file.name]
    root = commonpath(remote) if remote else ""
    names: dict[str, str] = {}
    for file in files:
        path = PurePosixPath(file.name).relative_to(root if "://" in file.name else "")
        name = str(path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path)
        if name in names or ".." in path.parts or path.is_absolute():
            raise UsageError(f"{file.name} has no name of its own inside a folder; export to a file")
        names[name] = file.name
    return {source: name for name, source in names.items()}
