"""SAGA: one conversation between a proposer and a classifier (Alfter and Gombert, 2025)."""

from ..models.engines.interface import Message, PromptTooLong, Reply
from .asking import ask, room_for
from .item import Draft, Item, Verdict
from .prompts import render
from .tools import Tools
from .verdict import best, judge_reply, on_target


async def saga(item: Item, tools: Tools) -> Verdict:
    settings = item.settings.saga
    proposer = _Conversation(item, tools)
    for round in range(1, (item.max_rounds or settings.max_rounds) + 1):
        listed = await proposer.answer(round, settings.list_tokens)
        proposer.add(listed.text, render(item, "saga-rewrite"))
        verdict = await judge_reply(item, tools, await proposer.answer(round, room_for(item.text)), round)
        if isinstance(verdict, Draft) and verdict.rating.level == item.target:
            return verdict if on_target(verdict) else best(item, item.verdicts) or verdict
        proposer.add(verdict.text, _review(item, verdict))
    return best(item, item.verdicts) or verdict


def _review(item: Item, verdict: Verdict) -> str:
    if isinstance(verdict, Draft):
        return render(item, "saga-review", level=verdict.rating.level.name)
    return render(item, "saga-fault", problem=verdict.fault.reason, detail=verdict.fault.detail)


class _Conversation:
    """The opening, which holds the source, and as many of the latest exchanges as fit the context."""

    def __init__(self, item: Item, tools: Tools) -> None:
        self._item = item
        self._tools = tools
        self._opening = [
            Message("system", render(item, "saga-system")),
            Message("user", render(item, "saga-list")),
        ]
        self._exchanges: list[Message] = []

    def add(self, answer: str, request: str) -> None:
        # Some servers refuse a turn with no content.
        self._exchanges += [Message("assistant", answer.strip() or "..."), Message("user", request)]
        if turns := self._item.settings.saga.remembered_turns:
            del self._exchanges[: -2 * turns]

    async def answer(self, round: int, max_tokens: int) -> Reply:
        temperature = self._item.settings.saga.temperature if round > 1 else 0
        while True:
            messages = self._opening + self._exchanges
            try:
                return await ask(
                    self._item,
                    self._tools,
                    messages,
                    round=round,
                    max_tokens=max_tokens,
                    temperature=temperature,
                )
            except PromptTooLong:
                if len(self._exchanges) <= 2:
                    raise
                del self._exchanges[:2]
