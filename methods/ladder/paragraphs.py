"""A round for a strong model: one call for the whole item, with feedback on the draft before."""

import asyncio

from ...models.engines.interface import Message, PromptTooLong, Reply
from ...rules.blocks import align
from ...rules.guards import terms_in
from ...rules.outcomes import Reason
from ..asking import ask, room_for
from ..item import Draft, Item, Verdict
from ..prompts import render
from ..tools import Tools
from ..verdict import judge_reply
from .patchwork import Patchwork

# More than this crowds out the text itself.
_WORDS_NAMED = 12
# A reply with one of these faults went wrong as a whole, so none of its sentences is trusted.
_NOTHING_TO_SAVE = (
    Reason.EMPTY_REPLY,
    Reason.NOT_A_REWRITE,
    Reason.WRONG_LANGUAGE,
    Reason.REPETITION,
    Reason.INCOMPLETE,
    Reason.UNCHANGED,
)


class ParagraphWriter:
    def __init__(self, item: Item, tools: Tools, patchwork: Patchwork) -> None:
        self._item = item
        self._tools = tools
        self._patchwork = patchwork
        self._last: Verdict | None = None

    async def write(self, round: int) -> bool:
        item = self._item
        self._last = verdict = await judge_reply(item, self._tools, await self._ask(round), round)
        problem = verdict.miss if isinstance(verdict, Draft) else verdict.fault.reason
        if problem == Reason.TOO_EASY:
            await self._patchwork.restore(align(item.text, verdict.text), round)
        elif problem and problem not in _NOTHING_TO_SAVE:
            await asyncio.gather(*(self._patchwork.offer(b, round) for b in align(item.text, verdict.text)))
        return True

    async def _ask(self, round: int) -> Reply:
        item, last = self._item, self._last
        temperature = item.settings.ladder.temperature if last else 0
        system = render(item, "ladder-system", keep=terms_in(item.text, item.keep))

        async def send(*turns: Message) -> Reply:
            messages = [Message("system", system), Message("user", item.text), *turns]
            room = room_for(item.text)
            return await ask(
                item, self._tools, messages, round=round, max_tokens=room, temperature=temperature
            )

        if last is None or not last.text:
            return await send()
        try:
            return await send(Message("assistant", last.text), Message("user", _feedback(item, last)))
        except PromptTooLong:
            return await send()


def _feedback(item: Item, verdict: Verdict) -> str:
    if isinstance(verdict, Draft):
        words = verdict.vocabulary.above(item.target)[:_WORDS_NAMED] if verdict.miss else ()
        return render(
            item, "ladder-feedback", problem=verdict.miss or Reason.CONTENT_DROPPED, detail=", ".join(words)
        )
    return render(item, "ladder-feedback", problem=verdict.fault.reason, detail=verdict.fault.detail)
