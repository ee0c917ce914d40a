"""A baseline: every sentence rewritten once after three examples, and delivered unchecked."""

import asyncio

from levelmill.methods.asking import ask, room_for
from levelmill.methods.item import Draft, Item, Verdict
from levelmill.methods.tools import Tools
from levelmill.models.engines.interface import Message
from levelmill.rules.sentences import split_sentences

EXAMPLES = {
    "Although the harbour had been neglected, the council allocated £4 million to its restoration.": (
        "Nobody had looked after the harbour. But the council gave £4 million to repair it."
    ),
    "Those who consume excessive quantities of salt are more likely to develop heart problems.": (
        "People who eat too much salt are more likely to get heart problems."
    ),
    "Her brother, who resides in Oslo, was reluctant to participate.": (
        "Her brother lives in Oslo. He did not want to take part."
    ),
}
SHARED = [
    Message("system", "Rewrite in easy English. Use common words and short sentences. Keep all the facts."),
    *(
        turn
        for hard, easy in EXAMPLES.items()
        for turn in (Message("user", hard), Message("assistant", easy))
    ),
]


async def unchecked(item: Item, tools: Tools) -> Verdict:
    async def rewrite(sentence: str) -> str:
        messages = [*SHARED, Message("user", sentence)]
        reply = await ask(item, tools, messages, round=1, max_tokens=room_for(sentence), shared=len(SHARED))
        return reply.text.strip()

    text = " ".join(await asyncio.gather(*map(rewrite, split_sentences(item.text))))
    # Past the verdict, which is the point of this baseline.
    item.verdicts.append(Draft(text, 1, item.rating, 1.0, item.vocabulary, None))
    return item.verdicts[-1]
