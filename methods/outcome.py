"""From one paragraph to its outcome: run the method only if needed, and give the true status."""

from dataclasses import replace

from ..corpus.results import Outcome
from ..models.engines.interface import PromptTooLong
from ..rules.levels import Level
from ..rules.outcomes import Reason, Status
from .catalogue import Method
from .item import Item, Rejection, Verdict
from .target import is_simple
from .tools import Tools
from .trace import trace_of
from .verdict import best


async def simplify_item(item: Item, tools: Tools, method: Method) -> Outcome:
    if is_simple(item):
        return _unchanged(item, item.rating.level)
    try:
        verdict: Verdict | None = await method.simplify(item, tools)
    except PromptTooLong:
        verdict = best(item, item.verdicts)
    return replace(
        _settle(item, verdict),
        source_level=item.rating.level,
        rounds=max((step.round for step in (*item.calls, *item.verdicts)), default=0),
        prompt_tokens=sum(call.reply.prompt_tokens for call in item.calls),
        completion_tokens=sum(call.reply.completion_tokens for call in item.calls),
        trace=(trace_of(item),) if item.settings.trace else (),
    )


def _unchanged(item: Item, level: Level) -> Outcome:
    return Outcome(
        Status.ALREADY_SIMPLE,
        simplified=item.text,
        source_level=level,
        output_level=level,
        meaning=1.0,
        hard_words=item.vocabulary.above(item.target),
        on_target_share=1.0,
    )


def _settle(item: Item, verdict: Verdict | None) -> Outcome:
    if verdict is None:
        return Outcome(Status.SKIPPED, Reason.TOO_LONG)
    if isinstance(verdict, Rejection):
        return Outcome(Status.FAILED, verdict.fault.reason)
    return Outcome(
        Status.NEAREST if verdict.miss else Status.ON_TARGET,
        verdict.miss,
        verdict.text,
        output_level=verdict.rating.level,
        meaning=verdict.meaning,
        hard_words=verdict.vocabulary.above(item.target),
        on_target_share=0.0 if verdict.miss else 1.0,
    )
