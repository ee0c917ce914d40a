"""A round for a small model: it is made to end each long sentence early, and writes how the next begins."""

from functools import partial

from ...models.engines.interface import Message
from ...rules.burden import is_long
from ...rules.proposals import openings_for_split, take_splits
from ..asking import ask, room_for
from ..item import Item
from ..prompts import render
from ..tools import Tools
from .patchwork import Patchwork

# Few and short, because every output token attends to them.
_EXAMPLES = (
    Message(
        "user",
        "The museum, which opened in 1962 on the site of an old factory, shows paintings by local artists "
        "and often holds concerts in the summer.",
    ),
    Message(
        "assistant",
        "The museum opened in 1962. It is on the site of an old factory. It shows paintings by local "
        "artists. It often holds concerts in the summer.",
    ),
    Message(
        "user", "I stayed at home that day because the roads were closed, hoping that the snow would stop."
    ),
    Message(
        "assistant",
        "I stayed at home that day. This was because the roads were closed. "
        "I hoped that the snow would stop.",
    ),
)


class SentenceWriter:
    def __init__(self, item: Item, tools: Tools, patchwork: Patchwork) -> None:
        self._item = item
        self._tools = tools
        self._patchwork = patchwork
        self._tried: set[tuple[str, str]] = set()

    async def write(self, round: int) -> bool:
        """False if there was nothing left to try."""
        tried = len(self._tried)
        await self._patchwork.revise(partial(self._split, round=round), round)
        return len(self._tried) > tried

    async def _split(self, sentence: str, round: int) -> str:
        item = self._item
        openings = openings_for_split(sentence) if is_long(sentence, item.target) else []
        opening = next((opening for opening in openings if (sentence, opening) not in self._tried), None)
        if opening is None:
            return sentence
        self._tried.add((sentence, opening))
        shared = [Message("system", render(item, "ladder-split")), *_EXAMPLES]
        reply = await ask(
            item,
            self._tools,
            [*shared, Message("user", sentence)],
            round=round,
            max_tokens=room_for(sentence[len(opening) :]),
            shared=len(shared),
            opening=opening,
        )
        return take_splits(sentence, " ".join(reply.text.split()), item.text)
