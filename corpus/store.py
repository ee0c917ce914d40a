"""A run's folder or S3 prefix: the only state that a run has."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from os import fsencode
from typing import Any

import pyarrow as pa

from ..rules.errors import Outage, UsageError
from .files import InputFile
from .inputs import EXPORTS
from .leftovers import drop_leftovers
from .manifest import Manifest, Retry, describe_change
from .overlap import overlapped
from .places import open_place
from .planning import Plan, drop_staging, load_plan, match_inputs, reread, stage, stage_step, step_file
from .records import Record
from .results import upgraded
from .settings import ReadSettings
from .shards import Begun, Shard, decode_records, decode_table, encode_table, spliced

__all__ = ["PROGRESS", "AlreadyCommitted", "Plan", "Run", "Shard"]

PROGRESS = "progress.json"
_MANIFEST, _SUMMARY, _SUCCESS = "manifest.json", "summary.json", "_SUCCESS"
_DATA_FILE = re.compile(r"data/(\d+)\.g(\d+)\.parquet")
_STAGING = re.compile(r"staged/(\d+)-\w+")


class AlreadyCommitted(Exception):
    """Another driver committed this shard and removed its input. There is nothing left to do for it."""


class Run:
    def __init__(self, url: str) -> None:
        self.place = open_place(url)
        self.url = self.place.url
        self._created_here = False

    def exists(self) -> bool:
        return self.place.find(_MANIFEST) is not None

    def manifest(self) -> Manifest:
        try:
            return Manifest.parse(self.place.read(_MANIFEST), self.url)
        except FileNotFoundError:
            raise UsageError(f"{self.url} is not a levelmill run: it has no {_MANIFEST}") from None

    def begin(self, command: str, settings: Mapping[str, Any], identity: Mapping[str, object]) -> None:
        """Create the run, or check that the one there was asked the same. Pass no secrets."""
        content = Manifest(command=command, settings=dict(settings), identity=dict(identity)).encode()
        # In this order, since a second driver writes its manifest before anything else.
        occupied = next(self.place.list(), None) is not None
        if not self.exists():
            if occupied:
                raise UsageError(f"{self.url} holds files but is not a levelmill run; give -o a new folder")
            self._created_here = self.place.create(_MANIFEST, content)
        self._refuse(self.manifest().changes(Manifest.parse(content, self.url)))

    def refuse_if_outdated(self) -> None:
        """One run holds the judgements of one verdict."""
        if (manifest := self.manifest()).outdated:
            raise UsageError(
                f"{self.url} is in run format {manifest.format_version}, whose rows were judged by other "
                "rules and have no risk. It can be exported, but not resumed, added to or retried: "
                f"use a new -o, or go on with levelmill {manifest.levelmill_version}, which began it"
            )

    def record_models(self, revisions: Mapping[str, str]) -> None:
        known = self.manifest().models
        self._refuse(
            [
                describe_change(f"the revision of {name}", known[name], revision)
                for name, revision in revisions.items()
                if known.get(name, revision) != revision
            ]
        )
        self.amend(models=known | dict(revisions))

    def reopen(self, retry: Retry) -> None:
        """Until `finish`, data/ may hold two generations of a shard."""
        drop_leftovers(self.place)
        self.place.delete([_SUCCESS, _SUMMARY])
        earlier = [each for each in self.manifest().retries if each.generation != retry.generation]
        self.amend(retries=[*earlier, retry])

    def abandon(self) -> None:
        """Undo our own `begin` if nothing is committed, so that a corrected command can use the same -o."""
        if not self._created_here or self._generations():
            return
        steps = len(load_plan(self.place).steps)
        self.place.delete(step_file(number) for number in reversed(range(steps)))
        self._drop_staged(steps + 1)
        self.place.sweep("plan")
        self.place.delete([PROGRESS, _MANIFEST])
        self.place.sweep("")
        self._created_here = False

    def plan(
        self, inputs: Sequence[InputFile], reading: ReadSettings, shard_rows: int, shard_chars: int
    ) -> Plan:
        """Stage the rows that the run does not hold yet, and return the whole plan."""
        drop_leftovers(self.place)
        try:
            plan = self._extend_plan(inputs, reading, shard_rows, shard_chars)
        except UsageError:
            self.abandon()
            raise
        self.amend(inputs=list(plan.files.values()))
        staged = {entry.name for entry in self.place.list("staged")}
        if pending := self.pending():
            self.place.delete([_SUCCESS, _SUMMARY])
        if lost := {shard.name for shard in pending if shard.input_file not in staged}:
            stage(self.place, reread(plan, match_inputs(plan, inputs), reading, lost))
        return plan

    def stored_plan(self) -> Plan:
        return load_plan(self.place)

    def shards(self) -> list[Shard]:
        """Every planned shard in input order, at its newest generation."""
        generations = self._generations()
        planned = load_plan(self.place).shards
        return [replace(shard, generation=max(generations.get(shard.name, [0]))) for shard in planned]

    def pending(self) -> list[Shard]:
        generations = self._generations()
        return [shard for shard in load_plan(self.place).shards if shard.name not in generations]

    def committed(self) -> list[Shard]:
        generations = self._generations()
        planned = (shard for shard in load_plan(self.place).shards if shard.name in generations)
        return [Shard(each.name, each.rows, max(generations[each.name]), each.staging) for each in planned]

    def results(self) -> list[Shard]:
        """The committed shards, for a reader who takes a finished run to hold every row."""
        # Asked twice, since another command may finish the run, or add files to it, in between.
        if self.finished() and (lost := self.pending()) and self.finished():
            raise UsageError(
                f"{self.url} has lost the results of {sum(shard.rows for shard in lost):,} rows, starting "
                f"with data/{lost[0].name}.*; restore them, or run the command that made it again"
            )
        return self.committed()

    def records(self, shard: Shard) -> list[Record]:
        try:
            return decode_records(self.place.read(shard.input_file))
        except FileNotFoundError:
            if max(self._generations().get(shard.name, [-1])) >= shard.generation:
                raise AlreadyCommitted(shard.name) from None
            raise Outage(
                f"{self.url}/{shard.input_file} is missing; every worker must see the run's folder, "
                "so on a cluster use s3:// or a shared mount"
            ) from None
        except (pa.ArrowException, OSError) as error:
            raise self._damaged(shard.input_file) from error

    def begun(self, shard: Shard) -> Begun | None:
        try:
            return Begun.decode(self.place.read(shard.begun_file))
        except FileNotFoundError:
            return None
        except (pa.ArrowException, OSError) as error:
            raise self._damaged(shard.begun_file) from error

    def commit(self, shard: Shard, table: pa.Table) -> bool:
        """False if the shard was committed already; that result stands."""
        if shard.replaces is not None:
            if self.place.find(shard.data_file):
                return False
            table = spliced(self.table(replace(shard, generation=shard.replaces)), table)
        return self.place.create(shard.data_file, encode_table(table))

    def table(self, shard: Shard, columns: Sequence[str] | None = None) -> pa.Table:
        try:
            table = decode_table(self.place.read(shard.data_file), columns)
        except FileNotFoundError:
            raise Outage(f"{self.url}/{shard.data_file} was removed while it was being read") from None
        except (pa.ArrowException, OSError) as error:
            raise self._damaged(shard.data_file) from error
        return upgraded(table, columns) if self._outdated else table

    def tables(
        self, columns: Sequence[str] | None = None, shards: Sequence[Shard] | None = None
    ) -> Iterator[pa.Table]:
        """The results of `shards`, by default all that are committed, in input order."""
        shards = self.results() if shards is None else shards
        return overlapped(lambda shard: self.table(shard, columns), shards)

    def finish(self, summary: Mapping[str, Any]) -> None:
        plan, generations = load_plan(self.place), self._generations()
        if left := sum(shard.name not in generations for shard in plan.shards):
            raise Outage(f"{self.url} still has {left:,} shards to do")
        self.place.replace(_SUMMARY, json.dumps(summary, indent=2).encode() + b"\n")
        self._drop_staged(len(plan.steps))
        self.place.delete(
            Shard(name, 0, generation).data_file
            for name, found in generations.items()
            for generation in sorted(found)[:-1]
        )
        self.place.sweep("data")
        self.place.replace(_SUCCESS, b"")
        if self.place.find(step_file(len(plan.steps))) and self.pending():  # another driver added files
            self.place.delete([_SUCCESS])

    def note_export(self, url: str) -> None:
        """So that it is never taken for input. A run that may only be read can still be exported."""
        with suppress(UsageError):
            noted = self.place.read(EXPORTS).splitlines() if self.place.find(EXPORTS) else []
            self.place.replace(EXPORTS, b"\n".join(sorted({*noted, fsencode(open_place(url).url)})))

    def finished(self) -> bool:
        return self.place.find(_SUCCESS) is not None

    def summary(self) -> dict[str, Any] | None:
        try:
            return dict(json.loads(self.place.read(_SUMMARY)))
        except FileNotFoundError:
            return None

    @cached_property
    def _outdated(self) -> bool:
        return self.manifest().outdated

    def _extend_plan(self, inputs: Sequence[InputFile], reading: ReadSettings, rows: int, chars: int) -> Plan:
        while True:
            plan = load_plan(self.place)
            name = step_file(len(plan.steps))
            try:
                step = stage_step(self.place, plan, match_inputs(plan, inputs), reading, rows, chars)
            except Outage:
                if self.place.find(name):  # another driver won, finished and cleared our staging
                    continue
                raise
            if not plan.rows and not step.shard_rows:
                raise UsageError("the input holds no rows")
            if not step.files:
                return plan
            if step.shard_rows:
                self.place.delete([_SUCCESS, _SUMMARY])
            content = step.model_dump_json().encode()
            # A put whose reply was lost is retried and reports a conflict with itself.
            if self.place.create(name, content) or self.place.read(name) == content:
                return Plan((*plan.steps, step))
            drop_staging(self.place, step.staging)

    def _drop_staged(self, steps: int) -> None:
        """Spares the staging for later steps, which another driver may be writing now."""
        found = (_STAGING.match(entry.name) for entry in self.place.list("staged"))
        for folder in {match[0] for match in found if match and int(match[1]) < steps}:
            drop_staging(self.place, folder)
        self.place.sweep("staged")

    def _generations(self) -> dict[str, list[int]]:
        generations: dict[str, list[int]] = {}
        for entry in self.place.list("data"):
            if match := _DATA_FILE.fullmatch(entry.name):
                generations.setdefault(match[1], []).append(int(match[2]))
        return generations

    def amend(self, **fields: object) -> None:
        manifest = self.manifest()
        if (amended := manifest.model_copy(update=fields)) != manifest:
            self.place.replace(_MANIFEST, amended.encode())

    def _refuse(self, changes: list[str]) -> None:
        if changes:
            raise UsageError(f"cannot resume {self.url}: {', '.join(changes)}; undo that or use a new -o")

    def _damaged(self, name: str) -> UsageError:
        return UsageError(f"{self.url}/{name} is damaged; delete it and run the command that made it again")
