"""The driver of `level`: each row's level and hard words, with no language model."""

import asyncio
import json
import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from ..actors.crew import open_pools
from ..actors.failures import together
from ..actors.toolbox import LEXICAL, SCORERS
from ..actors.workers import BatchWorker, Call, Pool
from ..corpus.documents import cut
from ..corpus.inputs import InputFile, find_inputs
from ..corpus.places import S3, locate
from ..corpus.readers import check_input, open_source
from ..corpus.records import Record
from ..corpus.settings import ReadSettings
from ..models.cefr import load_classifier
from ..rules.errors import UsageError
from ..rules.language import is_english
from ..rules.levels import Level
from ..rules.outcomes import Reason
from .pools import scoring_pools
from .progress import console
from .settings import Layer, Settings, load_settings
from .waiting import run_to_end

Row = dict[str, Any]

DEFAULT_TARGET = Level.B1
# Enough to sort into even batches for a GPU, and to spread the fixed cost of a call to a pool.
_BATCH_ROWS = 256
_BATCH_CHARACTERS = 200_000
_SECONDS_BETWEEN_LINES = 30
_BAR_WIDTH = 40


@dataclass(slots=True)
class Profile:
    levels: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    """Why the other rows have no level."""

    @property
    def rows(self) -> int:
        return self.levels.total() + self.reasons.total()

    def histogram(self) -> str:
        most, rated = max(self.levels.values(), default=1), self.levels.total() or 1
        lines = [
            f"  {name} {rows:>10,} {rows / rated:>5.0%}  {'#' * -(-_BAR_WIDTH * rows // most)}".rstrip()
            for name, rows in ((level.name, self.levels[level.name]) for level in Level)
        ]
        if self.reasons:
            lines.append(
                "No level: " + ", ".join(f"{why}: {rows:,}" for why, rows in self.reasons.most_common())
            )
        return "\n".join(lines)


def level(inputs: Sequence[str], output: str, flags: Layer, config: Path | Layer | None = None) -> Profile:
    """Writes one line for each input row, in order. `output` appears only once it is whole."""
    settings = load_settings(flags, config)
    if len(settings.target) > 1:
        raise UsageError("--target: give one level, above which a word counts as hard.")
    if not output.lower().endswith(".jsonl"):
        raise UsageError(f"`level` writes JSON Lines; end the name {output} in .jsonl")
    place, name = locate(output)
    files = find_inputs(inputs)
    if _resolved(f"{place.url}/{name}") in (_resolved(file.url) for file in files):
        raise UsageError(f"{output} is one of the inputs; write somewhere else with -o.")
    check_input(files[0], settings.reading)
    # A bucket that refuses writes would otherwise say so only after the last row.
    if output.startswith(S3):
        place.replace(f".{name}.probe", b"")
        place.delete([f".{name}.probe"])
    records = islice(_records(files, settings.reading), settings.reading.limit)
    with place.replacing(name) as path, path.open("w", encoding="utf-8", newline="\n") as stream:
        return run_to_end(_write_all(_batches(records), settings, stream))


async def _write_all(batches: Iterator[list[Record]], settings: Settings, stream: TextIO) -> Profile:
    profile, cluster = Profile(), settings.cluster
    # On Ray, each of the two pools has one batch running and one waiting.
    most = 4 if cluster.ray else 1
    due = time.monotonic() + _SECONDS_BETWEEN_LINES
    async with open_pools(_pools(settings), cluster) as pools, together() as group:
        started = (group.create_task(_rate(batch, pools, settings)) for batch in batches)
        running: deque[asyncio.Task[list[Row]]] = deque(islice(started, most))
        while running:
            for row in await running.popleft():
                stream.write(json.dumps(row) + "\n")
                (profile.reasons if row["reason"] else profile.levels)[row["reason"] or row["cefr"]] += 1
            running.extend(islice(started, 1))
            if time.monotonic() > due:
                console.print(f"{profile.rows:,} rows")
                due = time.monotonic() + _SECONDS_BETWEEN_LINES
    return profile


async def _rate(records: Sequence[Record], pools: Mapping[str, Call], settings: Settings) -> list[Row]:
    screened = [_prose(record, settings.item_words) for record in records]
    texts = [prose for prose in screened if not isinstance(prose, Reason)]
    ratings = iter(await pools[SCORERS]("rate", texts))
    vocabularies = iter(await pools[LEXICAL]("vocabulary", [(text,) for text in texts]))
    rows = []
    for record, prose in zip(records, screened, strict=True):
        row: Row = {"id": record.id, "cefr": None, "cefr_score": None, "hard_words": None, "reason": prose}
        if not isinstance(prose, Reason):
            rating = next(ratings)
            target = next(at for at in (record.target, *settings.target, DEFAULT_TARGET) if at is not None)
            hard_words = next(vocabularies).above(target)
            row.update(
                cefr=rating.level.name, cefr_score=round(rating.score, 3), hard_words=hard_words, reason=None
            )
        rows.append(row | {"source_file": record.source_file, "source_row": record.source_row})
    return rows


def _prose(record: Record, item_words: int) -> str | Reason:
    """The English passages that `simplify` would rate, or why there are none."""
    if record.unusable and record.unusable != Reason.BAD_MAX_ROUNDS:
        return record.unusable
    passages = [passage.text for passage in cut(record.text or "", item_words)]
    if not any(character.isalpha() for passage in passages for character in passage):
        return Reason.NO_PROSE
    english = [passage for passage in passages if is_english(passage)]
    if 2 * sum(map(len, english)) < sum(map(len, passages)):
        return Reason.NOT_ENGLISH
    return "\n\n".join(english)


def _records(files: Sequence[InputFile], reading: ReadSettings) -> Iterator[Record]:
    """Says each choice of how to read a file the first time that it is made."""
    said = set()
    for file in files:
        source = open_source(file, reading)
        for flag, choice in (("--rows", source.row_unit), ("--encoding", source.encoding)):
            if choice and not choice.startswith("utf") and choice not in said:
                said.add(choice)
                console.print(f"{source.name}: read as with {flag} {choice}")
        yield from source.records()


def _batches(records: Iterator[Record]) -> Iterator[list[Record]]:
    batch, characters = [], 0
    for record in records:
        batch.append(record)
        characters += len(record.text or "")
        if len(batch) == _BATCH_ROWS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _pools(settings: Settings) -> list[Pool]:
    """The pools of `simplify`, less the meaning scorer."""
    size = settings.cluster.scorers
    classifier = partial(
        BatchWorker.open, load_classifier, settings.classifier, "cuda" if size.gpus else "cpu"
    )
    return [
        Pool(SCORERS, classifier, size),
        *(pool for pool in scoring_pools(settings) if pool.name == LEXICAL),
    ]


def _resolved(url: str) -> str:
    return url if url.startswith(S3) else str(Path(url).resolve())
