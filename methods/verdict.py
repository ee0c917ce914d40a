"""The one verdict that cleans, guards and scores every rewrite, whatever the method or round."""

import asyncio
import re
from collections.abc import Iterable, Sequence

from ..models.engines.interface import Reply
from ..rules.blocks import Support
from ..rules.cleaning import clean_reply
from ..rules.outcomes import Fault, Reason
from ..rules.sentences import split_sentences
from .item import Draft, Item, Rejection, Verdict
from .target import missed_by
from .tools import Tools

# A probability of entailment and a cosine, both set on errors planted in the TSAR trial references.
_UNSUPPORTED, _UNRELATED = 0.1, 0.2
_SURE = 0.9
# A short text that is reworded throughout has a low cosine, however surely it says the same.
_PARAPHRASE_ALLOWANCE = 0.2
_CONDITION = re.compile(r"\b(?:if|unless|except)\b", re.IGNORECASE)


async def judge_reply(item: Item, tools: Tools, reply: Reply, round: int) -> Verdict:
    text = clean_reply(reply.text, item.text)
    if reply.cut_off:
        return reject(item, text, round, Fault(Reason.INCOMPLETE))
    return await judge(item, tools, " ".join(text.split()), round)


async def judge(item: Item, tools: Tools, text: str, round: int) -> Verdict:
    if text == item.text:
        return reject(item, text, round, Fault(Reason.UNCHANGED))
    if fault := await tools.guard(item.text, text, item.keep):
        return reject(item, text, round, fault)
    supports = await tools.support(item.text, text)
    if fault := await _find_unsupported(item, supports, tools):
        return reject(item, text, round, fault)
    meaning = await tools.meaning(item.text, text)
    if meaning < item.settings.verdict.min_meaning - _PARAPHRASE_ALLOWANCE * _is_short_paraphrase(supports):
        return reject(item, text, round, Fault(Reason.MEANING_CHANGED))
    rating, vocabulary = await tools.level(text), await tools.vocabulary(text)
    miss = missed_by(rating, vocabulary, item.target, item.settings.verdict)
    draft = Draft(text, round, rating, meaning, vocabulary, miss)
    item.verdicts.append(draft)
    return draft


async def _find_unsupported(item: Item, supports: Sequence[Support], tools: Tools) -> Fault | None:
    """What the word-level guards cannot see."""
    most = item.settings.verdict.max_contradiction
    for claim in (claim for support in supports for claim in support.claims):
        # Read alone, an exception to the sentence before it looks like a contradiction.
        is_exception = _CONDITION.search(claim.text) and _CONDITION.search(item.text)
        if claim.contradicts > (max(most, _SURE) if is_exception else most):
            return Fault(Reason.MEANING_CHANGED, claim.text)
        if claim.follows < _UNSUPPORTED and await _is_unrelated(claim.text, item.text, tools):
            return Fault(Reason.CONTENT_ADDED, claim.text)
    return None


def _is_short_paraphrase(supports: Sequence[Support]) -> bool:
    odds = [odds for each in supports for odds in (each.covers, *(claim.follows for claim in each.claims))]
    return len(supports) == 1 and min(odds) >= _SURE


async def _is_unrelated(claim: str, source: str, tools: Tools) -> bool:
    """Teachers add sentences that explain hard words, but those keep to the source's subject."""
    cosines = await asyncio.gather(*(tools.meaning(sentence, claim) for sentence in split_sentences(source)))
    return max(cosines) < _UNRELATED


def reject(item: Item, text: str, round: int, fault: Fault) -> Rejection:
    rejection = Rejection(text, round, fault)
    item.verdicts.append(rejection)
    return rejection


def on_target(verdict: Verdict | None) -> bool:
    return isinstance(verdict, Draft) and verdict.miss is None


def best(item: Item, verdicts: Iterable[Verdict]) -> Draft | None:
    """The most faithful draft on target, or else the one nearest to it."""

    def shortfall(draft: Draft) -> tuple[bool, float]:
        if draft.miss is None:
            return False, -draft.meaning
        return True, abs(draft.rating.score - item.target)

    return min((v for v in verdicts if isinstance(v, Draft)), key=shortfall, default=None)
