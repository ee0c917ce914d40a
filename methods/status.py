"""Every status is decided here: of a row that cannot be used, of an item, and of a document."""

from collections.abc import Sequence
from dataclasses import replace

from ..corpus.documents import is_title
from ..corpus.records import Record
from ..corpus.results import Outcome
from ..rules.language import is_english
from ..rules.levels import Level
from ..rules.outcomes import Reason, Status
from .item import Item, Rejection, Verdict
from .target import is_simple


def of_unusable_row(record: Record, targets: Sequence[Level]) -> Outcome:
    """For a row that gave no passage to work on."""
    return Outcome(Status.SKIPPED, record.unusable or (Reason.NO_PROSE if targets else Reason.BAD_TARGET))


def of_unusable_passage(text: str, max_words: int) -> Outcome | None:
    if not is_english(text):
        return Outcome(Status.SKIPPED, Reason.NOT_ENGLISH)
    return Outcome(Status.SKIPPED, Reason.TOO_LONG) if text.count(" ") >= max_words else None


def of_untouched(item: Item) -> Outcome | None:
    """None if the item needs a rewrite."""
    level = item.rating.level
    if not is_simple(item):
        return Outcome(Status.SKIPPED, Reason.NO_PROSE, source_level=level) if is_title(item.text) else None
    return Outcome(
        Status.ALREADY_SIMPLE,
        simplified=item.text,
        source_level=level,
        output_level=level,
        meaning=1.0,
        risk=0.0,
        hard_words=item.vocabulary.above(item.target),
        on_target_share=1.0,
    )


def of_verdict(item: Item, verdict: Verdict | None) -> Outcome:
    """With no verdict, the item did not fit the writer's context."""
    if verdict is None:
        return Outcome(Status.SKIPPED, Reason.TOO_LONG, source_level=item.rating.level)
    if isinstance(verdict, Rejection):
        reason = verdict.fault.reason
        said = verdict.doubt if reason == Reason.REFUSED else None
        return Outcome(Status.FAILED, reason, source_level=item.rating.level, doubt=said)
    return Outcome(
        Status.NEAREST if verdict.miss else Status.ON_TARGET,
        verdict.miss,
        verdict.text,
        source_level=item.rating.level,
        output_level=verdict.rating.level,
        meaning=verdict.meaning,
        risk=verdict.risk,
        doubt=verdict.doubt,
        hard_words=verdict.vocabulary.above(item.target),
        on_target_share=0.0 if verdict.miss else 1.0,
    )


def of_parts(parts: Sequence[Outcome]) -> Outcome:
    """A document has a text if any of its parts has. Otherwise it is no better than its worst part."""
    statuses = {part.status for part in parts}
    if all(part.simplified is None for part in parts):
        worst = next((part for part in parts if part.status == Status.FAILED), parts[0])
        return Outcome(worst.status, worst.reason)
    if statuses == {Status.ALREADY_SIMPLE}:
        return Outcome(Status.ALREADY_SIMPLE)
    if statuses <= {Status.ON_TARGET, Status.ALREADY_SIMPLE}:
        return Outcome(Status.ON_TARGET)
    return Outcome(Status.PARTIAL, Reason.PARTS_MISSED)


def of_rated_document(whole: Outcome, level: Level, target: Level) -> Outcome:
    """Easy parts can add up to a harder whole, and the status must hold for the row."""
    if level > target and whole.reason is None:
        return replace(whole, output_level=level, status=Status.PARTIAL, reason=Reason.TOO_HARD)
    return replace(whole, output_level=level)
