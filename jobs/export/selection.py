"""Which of a run's rows an export takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from ...corpus.parts import PARTS_SCHEMA, parts_table
from ...corpus.store import Run, Shard
from ...corpus.widening import Widening
from ...rules.errors import UsageError
from ...rules.outcomes import Status

_FILTERED_BY = ("status", "on_target_share", "risk")


@dataclass(frozen=True, slots=True)
class Choice:
    statuses: tuple[str, ...] = ()
    """Of the parts if `by_part`, and otherwise of the rows. None chosen means all."""
    min_share: float = 0
    """Always of whole rows."""
    by_part: bool = False
    max_risk: float | None = None
    """Like `statuses`, of the parts or of the rows. It leaves out those that have no risk."""

    @classmethod
    def of(
        cls,
        status: str | Sequence[str] = (),
        min_share: float = 0,
        by: str = "document",
        max_risk: float | None = None,
    ) -> Self:
        if by not in ("document", "part"):
            raise UsageError(f"--by: {by!r} is not document or part")
        for flag, value in (("--min-share", min_share), ("--max-risk", max_risk or 0)):
            if not 0 <= value <= 1:
                raise UsageError(f"{flag}: {value:g} is not between 0 and 1")
        listed = [status] if isinstance(status, str) else status
        statuses = tuple(name.strip() for names in listed for name in names.split(","))
        return cls(statuses, min_share, by == "part", max_risk)


@dataclass(slots=True)
class Selection:
    """Fixed shards, so that both passes over a run that is still going see the same rows."""

    run: Run
    shards: list[Shard]
    choice: Choice
    rows: int = 0
    fallbacks: int = 0

    def tables(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """`columns` are the least that the tables hold."""
        choice, self.rows = self.choice, 0
        wanted = pa.array([str(status) for status in choice.statuses], pa.string())
        read = None if choice.by_part or columns is None else list({*columns, *_FILTERED_BY})
        for table in self.run.tables(read, self.shards):
            if choice.min_share:
                table = table.filter(pc.greater_equal(table["on_target_share"], choice.min_share))
            if choice.by_part:
                table = parts_table(table)
            if choice.statuses:
                table = table.filter(pc.is_in(table["status"], wanted))
            if choice.max_risk is not None:
                table = table.filter(pc.less_equal(table["risk"], choice.max_risk))
            self.rows += table.num_rows
            yield table

    def widened(self) -> tuple[pa.Schema, Iterator[pa.Table]]:
        """With `extra` expanded into the input's own columns."""
        stored = self.run.table(self.shards[0]).schema
        extras = self.run.tables(["extra"], self.shards) if "extra" in stored.names else ()
        widening = Widening.of(PARTS_SCHEMA if self.choice.by_part else stored, extras)
        return widening.schema, map(widening.apply, self.tables())

    def with_fallback(self, columns: Sequence[str] = ()) -> Iterator[pa.Table]:
        """`simplified` holds the source text where there is no rewrite."""
        for table in self.tables([*columns, "original", "simplified"]):
            self.fallbacks += table["simplified"].null_count
            text = pc.coalesce(table["simplified"], table["original"], "")
            yield table.select(columns).append_column("simplified", text)


def select(run: Run, choice: Choice) -> Selection:
    manifest = run.manifest()
    known = _statuses_of(manifest.command)
    if unknown := set(choice.statuses) - set(known):
        raise UsageError(f"--status: {min(unknown)!r} is not one of {', '.join(known)}")
    if manifest.command == "pairs" and (choice.by_part or choice.min_share):
        raise UsageError("a run of `pairs` has no parts or shares; choose its rows with --status")
    if not (shards := run.results()):
        raise UsageError(f"{run.url} has no finished rows yet; run the command that began it again")
    if choice.max_risk is not None and manifest.outdated:
        raise UsageError(
            f"--max-risk: {run.url} holds no risks; export it to .jsonl without that flag, "
            "and give the file to `levelmill check`"
        )
    return Selection(run, shards, choice)


def _statuses_of(command: str) -> tuple[str, ...]:
    if command != "pairs":
        return tuple(Status)
    from ...kazakh.verdict.filters import PairStatus

    return tuple(PairStatus)
