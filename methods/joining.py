"""Joining the outcomes of a text's passages into the outcome of its row."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from statistics import fmean

from ..corpus.documents import Passage
from ..corpus.results import Outcome, Part
from ..rules.outcomes import Status
from . import status


def join(source: str, passages: Sequence[Passage], outcomes: Sequence[Outcome]) -> Outcome:
    """Whatever was not rewritten stays exactly as in the source. A document's levels are left unset."""
    text, parts = _splice(source, passages, outcomes)
    delivered = any(outcome.simplified is not None for outcome in outcomes)
    if len(outcomes) == 1:
        return replace(outcomes[0], simplified=text if delivered else None)
    words = [max(1, len(passage.text.split())) for passage in passages]
    meaning = fmean([1.0 if outcome.meaning is None else outcome.meaning for outcome in outcomes], words)
    risks = [outcome.risk for outcome in outcomes if outcome.risk is not None]
    return replace(
        status.of_parts(outcomes),
        simplified=text if delivered else None,
        meaning=meaning if delivered else None,
        # That any part is wrong, taking their errors to be independent.
        risk=1 - prod(1 - risk for risk in risks) if risks else None,
        doubt=max(outcomes, key=lambda outcome: outcome.risk or 0).doubt,
        parts=parts,
        on_target_share=fmean([outcome.on_target_share for outcome in outcomes], words),
        rounds=max(outcome.rounds for outcome in outcomes),
        prompt_tokens=sum(outcome.prompt_tokens for outcome in outcomes),
        completion_tokens=sum(outcome.completion_tokens for outcome in outcomes),
        trace=tuple(entry for outcome in outcomes for entry in outcome.trace),
    )


def _splice(
    source: str, passages: Sequence[Passage], outcomes: Sequence[Outcome]
) -> tuple[str, tuple[Part, ...]]:
    pieces, parts, read, written = [], [], 0, 0
    for passage, outcome in zip(passages, outcomes, strict=True):
        rewritten = None if outcome.status == Status.ALREADY_SIMPLE else outcome.simplified
        text = rewritten or source[passage.start : passage.end]
        start = written + passage.start - read
        pieces += [source[read : passage.start], text]
        read, written = passage.end, start + len(text)
        parts.append(Part(passage.start, passage.end, start, written, outcome))
    return "".join([*pieces, source[read:]]), tuple(parts)
