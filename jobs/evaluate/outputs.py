"""One system's outputs, joined to the gold file, with an account of every row."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from ...metrics.metric import Sample
from ...rules.errors import UsageError
from ...rules.levels import Level
from .rows import Line, is_cyrillic, read_lines

Gold = Mapping[str, Line]


class Undelivered(StrEnum):
    """What a row with no output is scored as."""

    SOURCE = "source"
    EMPTY = "empty"
    OMIT = "omit"


def read_gold(url: str) -> Gold:
    gold: dict[str, Line] = {}
    for line in read_lines(url, "original", "text", "reference", "references"):
        if gold.setdefault(line.id, line) is not line:
            raise UsageError(
                f"{line.where}: the id {line.id!r} is repeated, so --gold cannot be joined by id"
            )
    return gold


@dataclass(slots=True)
class Census:
    rows: int = 0
    sourceless: int = 0
    undelivered: int = 0
    blank: int = 0
    scored: int = 0
    with_references: int = 0
    with_target: int = 0
    cyrillic: int = 0
    test_set: int = 0
    """Equal for two systems that were scored on the same rows, in any order."""


@dataclass(frozen=True, slots=True)
class Outputs:
    url: str
    gold: Gold | None = field(repr=False)
    undelivered: Undelivered | None
    """None scores them as their source, but refuses a file that lacks some of the gold's ids."""

    def census(self) -> Census:
        """Reads every row, so that a faulty one is found before any model is loaded."""
        census = Census()
        for sample in self.samples(census):
            census.scored += 1
            census.with_references += bool(sample.references)
            census.with_target += sample.target is not None
            census.cyrillic += is_cyrillic(sample.original)
            asked = repr((sample.original, sample.references, sample.target)).encode()
            census.test_set += int.from_bytes(hashlib.blake2b(asked, digest_size=16).digest())
        if census.sourceless and census.sourceless == census.rows:
            raise UsageError(f"{self.url} has no source text; add an `original` column, or give --gold FILE")
        if not census.scored:
            raise UsageError(f"{self.url} has no row to score")
        return census

    def samples(self, census: Census) -> Iterator[Sample]:
        for line, gold in self._joined():
            census.rows += 1
            original, output = gold.original or line.original, line.simplified
            if original is None:
                census.sourceless += 1
                continue
            census.blank += output is not None and not output.strip()
            if output is None:
                census.undelivered += 1
                if self.undelivered == Undelivered.OMIT:
                    continue
                output = "" if self.undelivered == Undelivered.EMPTY else original
            references = gold.references or line.references
            yield Sample(original, output, references, _target(line, gold), line.level("source_cefr"))

    def _joined(self) -> Iterator[tuple[Line, Line]]:
        lines = read_lines(self.url, "simplified")
        if self.gold is None:
            yield from ((line, line) for line in lines)
            return
        # A run with several targets holds each id once for each of them.
        seen: set[tuple[str, Level | None]] = set()
        for line in lines:
            if (key := (line.id, line.level("target_cefr"))) in seen:
                raise UsageError(f"{line.where}: the id {line.id!r} is repeated; keep one output for each id")
            seen.add(key)
            yield line, _partner(line, self.gold)
        answered = {row_id for row_id, _ in seen}
        missing = [line for row_id, line in self.gold.items() if row_id not in answered]
        if missing and self.undelivered is None:
            raise UsageError(
                f"{self.url} lacks {len(missing):,} of --gold's {len(self.gold):,} ids, such as "
                f"{missing[0].id!r}; add them, or say how to score them with --undelivered source|empty|omit"
            )
        yield from ((replace(line, cells={}), line) for line in missing)


def _partner(line: Line, gold: Gold) -> Line:
    if line.id not in gold:
        raise UsageError(
            f"{line.where}: the id {line.id!r} is not in --gold; both need the same `id` or `text_id` values"
        )
    ours, theirs = line.original, gold[line.id].original
    if ours and theirs and ours.split() != theirs.split():
        raise UsageError(f"{line.where}: --gold has another source text for the id {line.id!r}")
    return gold[line.id]


def _target(line: Line, gold: Line) -> Level | None:
    ours, theirs = line.level("target_cefr"), gold.level("target_cefr")
    if ours is not None and theirs is not None and ours != theirs:
        raise UsageError(f"{line.where}: its target is {ours.name}, but --gold has {theirs.name} for that id")
    return theirs if ours is None else ours
