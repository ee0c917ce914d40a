"""The one verdict that cleans, guards and scores every rewrite, whatever the method or round."""

import asyncio
from collections.abc import Iterable

from ..models.engines.interface import Reply
from ..rules.cleaning import clean_reply
from ..rules.levels import Level, Rating
from ..rules.outcomes import Fault, Reason
from ..rules.sentences import split_sentences
from ..rules.words import Vocabulary
from .item import Draft, Item, Rejection, Verdict
from .settings import VerdictSettings
from .tools import Tools

# A probability of entailment and a cosine, both set on errors planted in the TSAR trial references.
_UNSUPPORTED, _UNRELATED = 0.1, 0.2


async def judge_reply(item: Item, tools: Tools, reply: Reply, round: int) -> Verdict:
    text = clean_reply(reply.text, item.text)
    if reply.cut_off:
        return reject(item, text, round, Fault(Reason.INCOMPLETE))
    return await judge(item, tools, " ".join(text.split()), round)


async def judge(item: Item, tools: Tools, text: str, round: int) -> Verdict:
    if text == item.text:
        return reject(item, text, round, Fault(Reason.UNCHANGED))
    if fault := await find_fault(item.text, text, item.keep, tools, item.settings.verdict):
        return reject(item, text, round, fault)
    meaning = await tools.meaning(item.text, text)
    if meaning < item.settings.verdict.min_meaning:
        return reject(item, text, round, Fault(Reason.MEANING_CHANGED))
    rating, vocabulary = await tools.level(text), await tools.vocabulary(text)
    miss = missed_by(rating, vocabulary, item.target, item.settings.verdict)
    draft = Draft(text, round, rating, meaning, vocabulary, miss)
    item.verdicts.append(draft)
    return draft


async def find_fault(
    source: str, rewrite: str, keep: tuple[str, ...], tools: Tools, settings: VerdictSettings
) -> Fault | None:
    """The word-level guards, and then the entailment model for what they cannot see."""
    if fault := await tools.guard(source, rewrite, keep):
        return fault
    for claim in (claim for support in await tools.support(source, rewrite) for claim in support.claims):
        if claim.contradicts > settings.max_contradiction:
            return Fault(Reason.MEANING_CHANGED, claim.text)
        if claim.follows < _UNSUPPORTED and await _is_unrelated(claim.text, source, tools):
            return Fault(Reason.CONTENT_ADDED, claim.text)
    return None


async def _is_unrelated(claim: str, source: str, tools: Tools) -> bool:
    """Teachers add sentences that explain hard words, but those keep to the source's subject."""
    cosines = await asyncio.gather(*(tools.meaning(sentence, claim) for sentence in split_sentences(source)))
    return max(cosines) < _UNRELATED


def reject(item: Item, text: str, round: int, fault: Fault) -> Rejection:
    rejection = Rejection(text, round, fault)
    item.verdicts.append(rejection)
    return rejection


def missed_by(
    rating: Rating, vocabulary: Vocabulary, target: Level, settings: VerdictSettings
) -> Reason | None:
    """The classifier and the vocabulary must both agree, so that neither can be gamed."""
    if rating.level > target:
        return Reason.TOO_HARD
    if vocabulary.share_above(target) > settings.max_hard_share:
        return Reason.HARD_WORDS
    if rating.level < target and settings.accept == "exact":
        return Reason.TOO_EASY
    return None


def on_target(verdict: Verdict | None) -> bool:
    return isinstance(verdict, Draft) and verdict.miss is None


def best(item: Item, verdicts: Iterable[Verdict]) -> Draft | None:
    """The most faithful draft on target, or else the one nearest to it."""

    def shortfall(draft: Draft) -> tuple[bool, float]:
        if draft.miss is None:
            return False, -draft.meaning
        return True, abs(draft.rating.score - item.target)

    return min((v for v in verdicts if isinstance(v, Draft)), key=shortfall, default=None)
