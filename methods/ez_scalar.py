"""EZ-SCALAR: two writers draft, criticise, revise and vote; a referee decides (Alfter and Gombert, 2025)."""

import asyncio
from collections.abc import Sequence
from random import Random

from ..models.engines.interface import Message, PromptTooLong, Reply
from ..rules.cleaning import clean_reply
from .asking import ask, room_for
from .ez_scalar_votes import read_vote
from .item import Draft, Item, Verdict
from .prompts import render
from .tools import Role, Tools
from .verdict import best, judge_reply

_DRAFTING, _REVISING = 1, 2
_OPEN_CLASSES = ("NOUN", "VERB", "ADJ", "ADV")


async def ez_scalar(item: Item, tools: Tools, name_words: bool = False) -> Verdict:
    versions = await asyncio.gather(
        _version(item, tools, Role.WRITER, Role.SECOND_WRITER, name_words),
        _version(item, tools, Role.SECOND_WRITER, Role.WRITER, name_words),
    )
    sound = list({version.text: version for version in versions if isinstance(version, Draft)}.values())
    if len(sound) < 2:
        return sound[0] if sound else versions[0]
    Random(f"{item.settings.seed}|{item.target.name}|{item.text}").shuffle(sound)
    return await _elect(item, tools, sound)


async def ez_scalar_lex(item: Item, tools: Tools) -> Verdict:
    return await ez_scalar(item, tools, name_words=True)


async def _version(item: Item, tools: Tools, author: Role, critic: Role, name_words: bool) -> Verdict:
    """The author's revision, or else its first draft."""
    room, limit = room_for(item.text), item.settings.ez_scalar.critique_tokens
    first = await _ask(item, tools, author, _DRAFTING, room, "ez-draft")
    draft = clean_reply(first.text, item.text)
    try:
        reply = await _ask(item, tools, critic, _REVISING, limit, "ez-critique", draft=draft)
        words = await _hard_words(item, tools, draft) if name_words else []
        critique = clean_reply(reply.text, item.text)
        second = await _ask(
            item, tools, author, _REVISING, room, "ez-revise", draft=draft, critique=critique, words=words
        )
    except PromptTooLong:
        return await judge_reply(item, tools, first, _DRAFTING)
    revision = await judge_reply(item, tools, second, _REVISING)
    if isinstance(revision, Draft) or (second.text, second.cut_off) == (first.text, first.cut_off):
        return revision
    return await judge_reply(item, tools, first, _DRAFTING)


async def _hard_words(item: Item, tools: Tools, draft: str) -> list[str]:
    vocabulary, sentences = await asyncio.gather(tools.vocabulary(draft), tools.analyse(draft))
    counted = {token.text for s in sentences for token in s.tokens if token.upos in _OPEN_CLASSES}
    return [word for word in vocabulary.above(item.target) if word in counted]


async def _elect(item: Item, tools: Tools, versions: Sequence[Draft]) -> Verdict:
    first, second = await asyncio.gather(
        _vote(item, tools, Role.WRITER, versions), _vote(item, tools, Role.SECOND_WRITER, versions)
    )
    if first and first is second:
        return first
    if decided := await _vote(item, tools, Role.REFEREE, versions):
        return decided
    # With no ruling, a lone vote stands. Failing that the scores decide, never the order.
    return best(item, [vote for vote in (first, second) if vote] or versions) or versions[0]


async def _vote(item: Item, tools: Tools, role: Role, versions: Sequence[Draft]) -> Draft | None:
    settings = item.settings.ez_scalar
    refereeing = role == Role.REFEREE
    name, limit = ("ez-referee", settings.referee_tokens) if refereeing else ("ez-vote", settings.vote_tokens)
    try:
        reply = await _ask(item, tools, role, _REVISING, limit, name, a=versions[0].text, b=versions[1].text)
    except PromptTooLong:
        return None
    choice = read_vote(reply.text)
    item.notes.append((_REVISING, {"voter": role, "vote": None if choice is None else "AB"[choice]}))
    return None if choice is None else versions[choice]


async def _ask(
    item: Item, tools: Tools, role: Role, round: int, max_tokens: int, name: str, **values: object
) -> Reply:
    messages = [Message("user", render(item, name, **values))]
    return await ask(item, tools, messages, round=round, max_tokens=max_tokens, role=role)
