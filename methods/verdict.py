"""The one verdict that cleans, guards and scores every rewrite, whatever the method or round."""

from collections.abc import Iterable

from ..models.engines.interface import Reply
from ..rules.blocks import Check, worst
from ..rules.cleaning import clean_reply
from ..rules.outcomes import Fault, Reason
from .item import Draft, Item, Rejection, Verdict
from .target import missed_by
from .tools import Tools

_CERTAIN = Check(1.0, ())


async def judge_reply(item: Item, tools: Tools, reply: Reply, round: int) -> Verdict:
    text = clean_reply(reply.text, item.text)
    if reply.cut_off:
        return reject(item, text, round, Fault(Reason.INCOMPLETE))
    return await judge(item, tools, " ".join(text.split()), round)


async def judge(item: Item, tools: Tools, text: str, round: int) -> Verdict:
    settings = item.settings.verdict
    if text == item.text:
        return reject(item, text, round, Fault(Reason.UNCHANGED), Check(0.0, ()))
    if fault := await tools.guard(item.text, text, item.keep):
        return reject(item, text, round, fault)
    check = await tools.check(item.text, text)
    if check.risk > settings.max_risk and (doubt := worst(check.doubts)):
        return reject(item, text, round, doubt.fault, check)
    meaning = await tools.meaning(item.text, text)
    if meaning < settings.min_meaning:
        return reject(item, text, round, Fault(Reason.MEANING_CHANGED), check)
    rating, vocabulary = await tools.level(text), await tools.vocabulary(text)
    miss = missed_by(rating, vocabulary, item.target, settings, item.keep)
    draft = Draft(text, round, rating, meaning, vocabulary, miss, check.risk, check.doubts)
    item.verdicts.append(draft)
    return draft


def reject(item: Item, text: str, round: int, fault: Fault, check: Check = _CERTAIN) -> Rejection:
    rejection = Rejection(text, round, fault, check.risk, check.doubts)
    item.verdicts.append(rejection)
    return rejection


def on_target(verdict: Verdict | None) -> bool:
    return isinstance(verdict, Draft) and verdict.miss is None


def best(item: Item, verdicts: Iterable[Verdict]) -> Draft | None:
    """The draft of lowest risk on target, or else the one nearest to it."""

    def shortfall(draft: Draft) -> tuple[float, float, float]:
        distance = -1 if draft.miss is None else abs(draft.rating.score - item.target)
        return distance, draft.risk, -draft.meaning

    return min((v for v in verdicts if isinstance(v, Draft)), key=shortfall, default=None)
