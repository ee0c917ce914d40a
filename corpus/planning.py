"""Streaming the input into staged shards, once.

The plan is a chain of steps, plan/000000.json onwards: one for each time the command found new rows.
A planner stages its shards in a folder of its own and then creates the next step. That one atomic
write freezes the boundaries; whoever loses it throws its shards away and adopts the winner's.
"""

import logging
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import PurePosixPath

from pydantic import BaseModel

from ..rules.errors import Outage, UsageError
from .files import InputFile
from .manifest import PlannedFile
from .overlap import overlapped
from .places import Place
from .readers import Source, open_source
from .records import Record
from .settings import ReadSettings
from .shards import Shard, cut, encode_records

_ROW_UNITS = {"line": "each line", "paragraph": "each blank-line paragraph", "file": "the whole file"}

log = logging.getLogger(__name__)


class Step(BaseModel):
    staging: str
    files: list[PlannedFile] = []
    first_shard: int
    shard_rows: list[int] = []
    rows_without_target: int = 0

    def shards(self) -> list[Shard]:
        numbered = enumerate(self.shard_rows, self.first_shard)
        return [self.shard(number, rows) for number, rows in numbered]

    def shard(self, number: int, rows: int) -> Shard:
        return Shard(f"{number:08d}", rows, staging=self.staging)


@dataclass(frozen=True, slots=True)
class Plan:
    steps: tuple[Step, ...]

    @property
    def shards(self) -> list[Shard]:
        return [shard for step in self.steps for shard in step.shards()]

    @property
    def rows(self) -> int:
        return sum(sum(step.shard_rows) for step in self.steps)

    @property
    def rows_without_target(self) -> int:
        """Usable rows that have no `target_cefr` of their own."""
        return sum(step.rows_without_target for step in self.steps)

    @property
    def files(self) -> dict[str, PlannedFile]:
        return {file.name: file for step in self.steps for file in step.files}

    @property
    def notes(self) -> list[str]:
        return reading_notes(self.files.values())


def reading_notes(read: Iterable[PlannedFile | Source]) -> list[str]:
    """The choices that were made about how to read the files, to show the user."""
    files: defaultdict[str, list[str]] = defaultdict(list)
    for file in read:
        if file.row_unit:
            files[f"{_ROW_UNITS[file.row_unit]} is a row (--rows changes this)"].append(file.name)
        if file.encoding and not file.encoding.startswith("utf"):
            files[f"read as {file.encoding} (--encoding changes this)"].append(file.name)
    return [f"{_some(names)}: {choice}" for choice, names in files.items()]


def load_plan(place: Place) -> Plan:
    steps = []
    for number in count():
        try:
            steps.append(Step.model_validate_json(place.read(step_file(number))))
        except FileNotFoundError:
            break
        except ValueError:
            raise UsageError(f"{place.url}/{step_file(number)} is damaged; start a new run") from None
    return Plan(tuple(steps))


def step_file(number: int) -> str:
    return f"plan/{number:06d}.json"


def match_inputs(plan: Plan, inputs: Sequence[InputFile]) -> dict[str, InputFile]:
    """The inputs by their names in the run. Refuses a planned file that has changed or gone."""
    planned = {name: file.fingerprint for name, file in plan.files.items()}
    matched = {file.name: file for file in inputs if file.name in planned}
    matched = {name: file for name, file in matched.items() if file.fingerprint == planned[name]}
    # Naming one more folder moves the root that names start from, so a file may come back under another
    # name, and a new file under its old one.
    moved = defaultdict(list)
    for name in sorted(planned.keys() - matched.keys()):
        moved[PurePosixPath(name).name, planned[name]].append(name)
    new = {}
    for file in [file for file in inputs if file.name not in matched]:
        if moved and (names := moved.get((PurePosixPath(file.name).name, file.fingerprint))):
            matched[names.pop(0)] = file
        else:
            new[file.name] = file
    if gone := [name for name in planned if name not in matched and name not in new]:
        raise UsageError(f"{_some(gone)}: in this run but no longer in the input; restore it or use a new -o")
    if changed := [name for name in planned if name not in matched]:
        raise UsageError(f"{_some(changed)}: changed since this run began; restore it or use a new -o")
    for name, file in new.items():
        while name in matched:
            name = f"{PurePosixPath(file.url).parents[name.count('/')].name}/{name}"
        matched[name] = file
    return {name: file.renamed(name) for name, file in matched.items()}


def stage_step(
    place: Place, plan: Plan, inputs: dict[str, InputFile], reading: ReadSettings, rows: int, chars: int
) -> Step:
    """Stage the rows that the plan lacks. The step counts for nothing until it is written."""
    if reading.limit is not None and reading.limit < plan.rows:
        raise UsageError(f"this run already holds {plan.rows:,} rows; raise --limit or use a new -o")
    step = Step(staging=f"staged/{len(plan.steps):06d}-{uuid.uuid4().hex}", first_shard=len(plan.shards))
    groups = cut(_new_records(plan, step, inputs, reading), rows, chars)
    shards = (
        (step.shard(number, len(group)), group) for number, group in enumerate(groups, step.first_shard)
    )
    try:
        step.shard_rows = stage(place, shards)
    except BaseException:
        with suppress(Outage, UsageError):
            drop_staging(place, step.staging)
        raise
    return step


def reread(
    plan: Plan, inputs: dict[str, InputFile], reading: ReadSettings, names: set[str]
) -> Iterator[tuple[Shard, list[Record]]]:
    """The named shards' rows, from the input itself and within their old boundaries."""
    done: Counter[str] = Counter()
    for step in plan.steps:
        if any(shard.name in names for shard in step.shards()):
            records = chain.from_iterable(
                islice(open_source(inputs[file.name], reading).records(), done[file.name], file.rows)
                for file in step.files
            )
            groups = ((shard, list(islice(records, shard.rows))) for shard in step.shards())
            yield from (group for group in groups if group[0].name in names)
        for file in step.files:
            done[file.name] = file.rows


def drop_staging(place: Place, folder: str) -> None:
    place.delete([entry.name for entry in place.list(folder)])
    place.sweep(folder)


def stage(place: Place, shards: Iterable[tuple[Shard, list[Record]]]) -> list[int]:
    def write(staged: tuple[Shard, list[Record]]) -> int:
        shard, records = staged
        place.replace(shard.input_file, encode_records(records))
        return shard.rows

    return list(overlapped(write, shards))


def _new_records(
    plan: Plan, step: Step, inputs: dict[str, InputFile], reading: ReadSettings
) -> Iterator[Record]:
    """Yields the rows that no step holds yet, and enters their files in `step`."""
    planned = plan.files
    room = None if reading.limit is None else reading.limit - plan.rows
    if room == 0:
        return
    unread = (file for name, file in inputs.items() if name not in planned or not planned[name].complete)
    for fingerprint, file in overlapped(lambda file: (file.fingerprint, file.preloaded()), unread):
        earlier, source = planned.get(file.name), open_source(file, reading)
        # Whoever names a column, as `check` does, may well mean the exports.
        if file.listed and not (reading.text_column or reading.simplified_column) and source.is_export():
            log.warning("Left out %s, which levelmill wrote; to read it, give its name", file.url)
            continue
        rows = first = earlier.rows if earlier else 0
        for record in islice(source.records(), first, None if room is None else first + room):
            rows += 1
            step.rows_without_target += record.target is None and record.unusable is None
            yield record
        if room is not None:
            room -= rows - first
        step.files.append(
            PlannedFile(
                name=file.name,
                fingerprint=fingerprint,
                rows=rows,
                complete=room != 0,
                encoding=source.encoding,
                row_unit=source.row_unit,
            )
        )
        if room == 0:
            return


def _some(names: Sequence[str]) -> str:
    shown = ", ".join(names[:3])
    return shown if len(names) <= 3 else f"{shown} and {len(names) - 3:,} more"
