"""One call that names and describes the target level (Huynh and Cao, 2025)."""

from ..models.engines.interface import Message, Reply
from .asking import ask, room_for
from .item import Item, Verdict
from .prompts import render
from .tools import Tools
from .verdict import judge_reply


async def prompt(item: Item, tools: Tools) -> Verdict:
    return await judge_reply(item, tools, await ask_once(item, tools), round=1)


async def ask_once(item: Item, tools: Tools) -> Reply:
    messages = [Message("user", render(item, "prompt"))]
    return await ask(item, tools, messages, round=1, max_tokens=room_for(item.text))
