"""A method of your own: sample three rewrites at once and deliver the best.

levelmill simplify examples/articles.jsonl -o run --target B1 --method examples.best_of_three:simplify
"""

import asyncio

from levelmill.methods.asking import ask, room_for
from levelmill.methods.item import Item, Verdict
from levelmill.methods.tools import Tools
from levelmill.methods.verdict import best, judge_reply
from levelmill.models.engines.interface import Message


async def simplify(item: Item, tools: Tools) -> Verdict:
    messages = [Message("user", f"Rewrite this for a learner at {item.target.name}:\n\n{item.text}")]

    async def attempt(sample: int) -> Verdict:
        room = room_for(item.text)
        reply = await ask(item, tools, messages, round=1, max_tokens=room, sample=sample, temperature=0.8)
        return await judge_reply(item, tools, reply, round=1)

    verdicts = await asyncio.gather(*map(attempt, range(3)))
    return best(item, verdicts) or verdicts[0]
