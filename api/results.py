"""Results as Python sees them: one row, and a whole run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from os import PathLike, fspath
from typing import Any, Literal, Self

import pyarrow as pa

from .corpus.store import Run
from .jobs.export import Choice, export, select
from .jobs.status import run_status
from .rules.outcomes import Status

By = Literal["document", "part"]
Statuses = str | Sequence[str]


@dataclass(frozen=True, slots=True)
class Result:
    """One text at one target. The fields are the columns of a run."""

    original: str | None
    simplified: str | None
    """None if the status is `failed` or `skipped`."""
    status: Status
    reason: str | None
    target_cefr: str | None
    source_cefr: str | None
    output_cefr: str | None
    meaning: float | None
    risk: float | None
    """The probability that the rewrite says something false or has lost a main point."""
    doubt: str | None
    rejected_text: str | None
    hard_words: list[str]
    parts: list[dict[str, Any]] | None
    on_target_share: float
    rounds: int
    prompt_tokens: int
    completion_tokens: int

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Self:
        values = {field.name: row[field.name] for field in fields(cls)}
        values["status"] = Status(row["status"])
        return cls(**values)


class Results:
    """What a run has stored, finished or not."""

    def __init__(self, run: str | PathLike[str]) -> None:
        self._run = Run(fspath(run))
        self._run.manifest()

    def __repr__(self) -> str:
        return f"Results({self._run.url!r})"

    def status(self) -> dict[str, Any]:
        """What `levelmill status --json` prints."""
        return run_status(self._run)

    def table(
        self, status: Statuses = (), min_share: float = 0, by: By = "document", max_risk: float | None = None
    ) -> pa.Table:
        """The chosen rows in input order, with the input's own columns."""
        schema, tables = select(self._run, Choice.of(status, min_share, by, max_risk)).widened()
        return pa.concat_tables([schema.empty_table(), *tables])

    def batches(
        self, status: Statuses = (), min_share: float = 0, by: By = "document", max_risk: float | None = None
    ) -> Iterator[pa.Table]:
        """The same, a shard at a time, for a run that does not fit in memory."""
        return select(self._run, Choice.of(status, min_share, by, max_risk)).widened()[1]

    def export(
        self,
        output: str | PathLike[str],
        status: Statuses = (),
        min_share: float = 0,
        by: By = "document",
        review: bool = False,
        max_risk: float | None = None,
    ) -> int:
        """Like `levelmill export`. Returns the number of rows written."""
        choice = Choice.of(status, min_share, by, max_risk)
        return export(self._run.url, fspath(output), choice, review=review).rows

    def report(self) -> str:
        """Writes the run's report.html, and returns where it is."""
        from .jobs.report import write_report

        return write_report(self._run)


def open_run(run: str | PathLike[str]) -> Results:
    """`run` is a folder or an s3:// prefix."""
    return Results(run)
