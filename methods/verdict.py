"""The one verdict that cleans, guards and scores every rewrite, whatever the method or round."""

from collections.abc import Iterable

from ..models.engines.interface import Reply
from ..rules.blocks import Check, worst
from ..rules.cleaning import clean_reply
from ..rules.levels import Rating
from ..rules.outcomes import Fault, Reason
from ..rules.words import Vocabulary
from .item import Draft, Item, Rejection, Verdict
from .target import as_rated, missed_by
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
    fault = await tools.guard(item.text, text, item.keep)
    if fault and fault.risk == 1:
        return reject(item, text, round, fault)
    check = await tools.check(item.text, text)
    if fault:
        return reject(item, text, round, fault, Check(1 - (1 - fault.risk) * (1 - check.risk), check.doubts))
    if check.risk > settings.max_risk and (doubt := worst(check.doubts)):
        return reject(item, text, round, doubt.fault, check)
    meaning = await tools.meaning(item.text, text)
    if meaning < settings.min_meaning:
        return reject(item, text, round, Fault(Reason.MEANING_CHANGED), check)
    rating, vocabulary = await tools.level(as_rated(text, settings)), await tools.vocabulary(text)
    miss = missed_by(rating, vocabulary, item.target, settings, item.keep)
    if miss in (Reason.TOO_HARD, Reason.HARD_WORDS) and _is_harder(item, rating, vocabulary):
        return reject(item, text, round, Fault(Reason.TOO_HARD), check)
    draft = Draft(text, round, rating, meaning, vocabulary, miss, check.risk, check.doubts)
    item.verdicts.append(draft)
    return draft


def _is_harder(item: Item, rating: Rating, vocabulary: Vocabulary) -> bool:
    """Than the source: by a level, or else by the score or the hard words with no gain in the other."""
    hard_words = len(vocabulary.above(item.target)) - len(item.vocabulary.above(item.target))
    rises = rating.score - item.rating.score, hard_words
    return rating.level > item.rating.level or (min(rises) >= 0 and max(rises) > 0)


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
