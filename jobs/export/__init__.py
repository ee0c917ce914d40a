"""`levelmill export`: a run's rows as one file or as a folder."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import pyarrow as pa

from ...corpus.places import locate, open_place
from ...corpus.readers.streams import COMPRESSIONS
from ...corpus.store import Run
from ...corpus.writers import TEXT_WRITERS, WRITERS
from ...rules.errors import UsageError
from .selection import Choice, Selection, select

__all__ = ["Choice", "Exported", "export", "select"]

_TSAR_SCHEMA = pa.schema([("text_id", pa.string()), ("simplified", pa.string())])
_EVERYTHING = Choice()


@dataclass(frozen=True, slots=True)
class Exported:
    rows: int
    unfinished: bool
    fallbacks: int = 0
    """Rows of a text file or a TSAR submission that have no rewrite, and hold their source text."""
    files: int | None = None
    """For a folder of documents."""


def export(
    run_url: str, output: str, choice: Choice = _EVERYTHING, tsar: bool = False, review: bool = False
) -> Exported:
    run = Run(run_url)
    suffix, codec = _endings(output)
    _check(run, output, suffix, tsar, review)
    unfinished = not run.finished()
    selection = select(
        run, replace(choice, by_part=True) if review and run.manifest().command != "pairs" else choice
    )
    if not suffix:
        exported = _to_folder(selection, output, unfinished)
        run.note_export(output)
        return exported
    schema, tables = _content(selection, suffix, tsar, review)
    place, name = locate(output)
    with place.replacing(name) as path:
        if codec:
            TEXT_WRITERS[suffix](path, schema, tables, codec)
        else:
            WRITERS[suffix](path, schema, tables)
    run.note_export(output)
    return Exported(selection.rows, unfinished, selection.fallbacks)


def _endings(output: str) -> tuple[str, str | None]:
    """The format's ending, which a folder lacks, and the compression that a further ending names."""
    name = PurePosixPath("" if output.endswith("/") else output.lower())
    if name.suffix in COMPRESSIONS and (inner := name.with_suffix("").suffix) in TEXT_WRITERS:
        return inner, COMPRESSIONS[name.suffix]
    return name.suffix, None


def _content(
    selection: Selection, suffix: str, tsar: bool, review: bool
) -> tuple[pa.Schema, Iterator[pa.Table]]:
    if review:
        from .review import REVIEW_SCHEMA, review_tables

        return REVIEW_SCHEMA, review_tables(selection.tables())
    if tsar or suffix == ".txt":
        return _TSAR_SCHEMA, _tsar_tables(selection) if tsar else selection.with_fallback()
    return selection.widened()


def _to_folder(selection: Selection, output: str, unfinished: bool) -> Exported:
    if selection.run.manifest().command == "pairs":
        return _pairs_dataset(selection, output, unfinished)
    from .folder import export_folder

    files = export_folder(selection, output)
    return Exported(selection.rows, unfinished, selection.fallbacks, files)


def _pairs_dataset(selection: Selection, output: str, unfinished: bool) -> Exported:
    from ...kazakh.dataset.export import write_dataset
    from ..progress import console

    if set(selection.choice.statuses) - {"kept"}:
        raise UsageError("a data set holds only the kept pairs; export the others to a file")
    counts = write_dataset(selection.run, selection.tables, output, console.print)
    return Exported(sum(counts.values()), unfinished)


def _tsar_tables(selection: Selection) -> Iterator[pa.Table]:
    seen = set()
    for table in selection.with_fallback(["id"]):
        for text_id in table["id"].to_pylist():
            if text_id in seen:
                raise UsageError(
                    f"a TSAR submission needs each id once, but {json.dumps(text_id)} is repeated"
                )
            seen.add(text_id)
        yield table.rename_columns(_TSAR_SCHEMA.names)


def _check(run: Run, output: str, suffix: str, tsar: bool, review: bool) -> None:
    if tsar and (review or suffix != ".jsonl"):
        raise UsageError("a TSAR submission is JSON Lines; end the name after -o in .jsonl, with no --review")
    if review and suffix in ("", ".txt"):
        raise UsageError(f"a review is a table; end the name {output} in .xlsx or .csv")
    if suffix and suffix not in WRITERS:
        raise UsageError(
            f"cannot export to {output}; end its name in / or in one of {' '.join(WRITERS)} "
            f"(text formats may add {' '.join(COMPRESSIONS)})"
        )
    if f"{open_place(output).url}/".startswith(
        tuple(f"{run.url}/{own}/" for own in ("data", "staged", "plan", "mining"))
    ):
        raise UsageError(f"{output} would be taken for part of the run; export it somewhere else")
