"""The default method: draft, score, and retry with feedback until the item is on target."""

import asyncio
from functools import cache
from pathlib import Path

import yaml

from ..models.engines.interface import Message, PromptTooLong
from ..rules.cleaning import clean_reply
from ..rules.sentences import split_sentences
from .asking import ask, room_for
from .item import Draft, Item, Verdict
from .prompts import render
from .tools import Tools
from .verdict import best, judge, judge_reply, on_target

# More than this crowds out the text in a small model's attention.
_WORDS_NAMED = 12


async def ladder(item: Item, tools: Tools) -> Verdict:
    settings = item.settings.ladder
    write = _by_sentence if settings.unit == "sentence" else _by_paragraph
    verdict = None
    for round in range(1, (item.max_rounds or settings.max_rounds) + 1):
        verdict = await write(item, tools, round, verdict)
        if on_target(verdict):
            break
    return best(item, item.verdicts) or item.verdicts[-1]


async def _by_paragraph(item: Item, tools: Tools, round: int, last: Verdict | None) -> Verdict:
    opening = [Message("system", render(item, "ladder-system")), Message("user", item.text)]
    feedback = [Message("assistant", last.text), Message("user", _feedback(item, last))] if last else []
    room, temperature = room_for(item.text), item.settings.ladder.temperature if last else 0
    try:
        reply = await ask(
            item, tools, opening + feedback, round=round, max_tokens=room, temperature=temperature
        )
    except PromptTooLong:
        reply = await ask(item, tools, opening, round=round, max_tokens=room, temperature=temperature)
    return await judge_reply(item, tools, reply, round)


def _feedback(item: Item, verdict: Verdict) -> str:
    if isinstance(verdict, Draft):
        words = verdict.vocabulary.above(item.target)[:_WORDS_NAMED]
        return render(item, "ladder-feedback", problem=verdict.miss, detail=", ".join(words))
    return render(item, "ladder-feedback", problem=verdict.fault.reason, detail=verdict.fault.detail)


async def _by_sentence(item: Item, tools: Tools, round: int, last: Verdict | None) -> Verdict:
    opening = [Message("system", render(item, "ladder-system")), *_examples()]

    async def rewrite(sentence: str) -> str:
        reply = await ask(
            item,
            tools,
            [*opening, Message("user", sentence)],
            round=round,
            max_tokens=room_for(sentence),
            temperature=item.settings.ladder.temperature if last else 0,
            shared=len(opening),
        )
        text = " ".join(clean_reply(reply.text, sentence).split())
        keep = tuple(term for term in item.keep if term in sentence)
        return sentence if reply.cut_off or await tools.guard(sentence, text, keep) else text

    sentences = await asyncio.gather(*map(rewrite, split_sentences(item.text)))
    return await judge(item, tools, " ".join(sentences), round)


@cache
def _examples() -> tuple[Message, ...]:
    pairs = yaml.safe_load((Path(__file__).parent / "prompts/ladder-examples.yaml").read_bytes())
    return tuple(m for hard, easy in pairs for m in (Message("user", hard), Message("assistant", easy)))
