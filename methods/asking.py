"""One call to a language model on an item's behalf."""

from collections.abc import Sequence
from hashlib import blake2b

from ..models.engines.interface import Message, Reply, Request
from .item import Call, Item
from .tools import Role, Tools


def room_for(text: str) -> int:
    """Output tokens for a rewrite of `text`: about twice its own, at four characters a token."""
    return 24 + len(text) // 2


async def ask(
    item: Item,
    tools: Tools,
    messages: Sequence[Message],
    *,
    round: int,
    max_tokens: int,
    role: Role = Role.WRITER,
    sample: int = 0,
    temperature: float = 0.0,
    shared: int = 0,
    opening: str = "",
) -> Reply:
    """The seed comes from what is asked, never from arrival order, and the cost is charged to the item."""
    key = f"{item.settings.seed}|{item.target.name}|{role}|{round}|{sample}|{item.text}"
    seed = int.from_bytes(blake2b(key.encode(), digest_size=4).digest()) >> 1
    request = Request(tuple(messages), max_tokens, temperature, seed, shared, opening)
    reply = await tools.generate[role](request)
    item.calls.append(Call(role, round, request, reply))
    return reply
