"""Joining the outcomes of a document's passages into the outcome of its row."""

from collections.abc import Sequence
from statistics import fmean

from ..corpus.documents import Passage
from ..corpus.results import Outcome, Part
from ..rules.outcomes import Reason, Status

_REWRITTEN = (Status.ON_TARGET, Status.NEAREST)


def join(source: str, passages: Sequence[Passage], outcomes: Sequence[Outcome]) -> Outcome:
    """Whatever was not rewritten stays exactly as in the source. The whole text's levels are left unset."""
    status, reason = _status(outcomes)
    text, parts = _splice(source, passages, outcomes)
    words = [max(1, len(passage.text.split())) for passage in passages]
    delivered = status not in (Status.FAILED, Status.SKIPPED)
    return Outcome(
        status,
        reason,
        text if delivered else None,
        meaning=fmean([1.0 if o.meaning is None else o.meaning for o in outcomes], words)
        if delivered
        else None,
        parts=parts if len(parts) > 1 else None,
        on_target_share=fmean([outcome.on_target_share for outcome in outcomes], words),
        rounds=max(outcome.rounds for outcome in outcomes),
        prompt_tokens=sum(outcome.prompt_tokens for outcome in outcomes),
        completion_tokens=sum(outcome.completion_tokens for outcome in outcomes),
        trace=tuple(entry for outcome in outcomes for entry in outcome.trace),
    )


def _status(outcomes: Sequence[Outcome]) -> tuple[Status, Reason | None]:
    statuses = {outcome.status for outcome in outcomes}
    if len(outcomes) == 1 or statuses in ({Status.ALREADY_SIMPLE}, {Status.SKIPPED}):
        return outcomes[0].status, outcomes[0].reason
    if statuses <= {Status.ON_TARGET, Status.ALREADY_SIMPLE}:
        return Status.ON_TARGET, None
    if statuses.isdisjoint(_REWRITTEN):
        # Nothing was rewritten, so the row is no better than its worst part.
        worst = Status.FAILED if Status.FAILED in statuses else Status.SKIPPED
        return worst, next(outcome.reason for outcome in outcomes if outcome.status == worst)
    return Status.PARTIAL, Reason.PARTS_MISSED


def _splice(
    source: str, passages: Sequence[Passage], outcomes: Sequence[Outcome]
) -> tuple[str, tuple[Part, ...]]:
    pieces, parts, read, written = [], [], 0, 0
    for passage, outcome in zip(passages, outcomes, strict=True):
        rewritten = outcome.simplified if outcome.status in _REWRITTEN else None
        text = rewritten or source[passage.start : passage.end]
        start = written + passage.start - read
        level = outcome.output_level if rewritten else outcome.source_level
        pieces += [source[read : passage.start], text]
        read, written = passage.end, start + len(text)
        offsets = passage.start, passage.end, start, written
        parts.append(Part(*offsets, outcome.status, level, outcome.reason, outcome.meaning))
    return "".join([*pieces, source[read:]]), tuple(parts)
