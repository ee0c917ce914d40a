"""One call that names and describes the target level (Huynh and Cao, 2025)."""

from ..models.engines.interface import Message
from .asking import ask, room_for
from .item import Item, Verdict
from .prompts import render
from .tools import Tools
from .verdict import judge_reply


async def prompt(item: Item, tools: Tools) -> Verdict:
    messages = [Message("user", render(item, "prompt"))]
    reply = await ask(item, tools, messages, round=1, max_tokens=room_for(item.text))
    return await judge_reply(item, tools, reply, round=1)
