"""One call that rewrites some sentences of an item. They are numbered, so that none is dropped unseen."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...models.engines.interface import Message, PromptTooLong, Reply
from ...rules.blocks import Block, align
from ...rules.cleaning import clean_reply
from ...rules.guards import terms_in
from ...rules.outcomes import Fault, Reason
from ...rules.sentences import split_sentences
from ...rules.words import distinct
from ..asking import ask, room_for
from ..item import Item
from ..prompts import render
from ..tools import Tools
from ..verdict import judge_reply, reject

_NUMBER = re.compile(r"^[ \t]*(\d{1,3})[.):](?:[ \t]+|$)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Task:
    block: Block
    """Its `rewrite` is what the model is shown: the source, or a sound version that is still too hard."""
    words: tuple[str, ...] = ()
    """Those above the target."""
    fault: Fault | None = None
    """What was wrong with the last try."""


async def write(item: Item, tools: Tools, tasks: Sequence[Task], round: int) -> list[Block]:
    """New versions of the tasks' sentences. A reply that holds none is recorded as a rejection."""
    reply, shown = await _ask(item, tools, tasks, round), " ".join(task.block.rewrite for task in tasks)
    numbers, answers = _answers(reply, shown)
    if numbers and numbers == list(range(1, (len(numbers) if reply.cut_off else len(tasks)) + 1)):
        whole = answers[: -1 if reply.cut_off else None]
        if blocks := [replace(task.block, rewrite=text) for task, text in zip(tasks, whole, strict=False)]:
            return blocks
    text = " ".join(answers)
    if reply.cut_off or not text:
        reject(item, text, round, Fault(Reason.INCOMPLETE if reply.cut_off else Reason.EMPTY_REPLY))
        return []
    # The model merged sentences, or ignored the numbers, and may then have rewritten the rest of the item too.
    if _overlap(text, item.text) >= _overlap(text, " ".join(task.block.source for task in tasks)):
        await judge_reply(item, tools, replace(reply, text=text), round)
        return align(item.text, text)
    return _aligned(item, tasks, text)


async def _ask(item: Item, tools: Tools, tasks: Sequence[Task], round: int) -> Reply:
    sentences = [task.block.rewrite for task in tasks]
    source, covered = split_sentences(item.text), {task.block.stop for task in tasks}
    request = render(
        item,
        "ladder-request",
        sentences=sentences,
        context=[source[t.block.first - 1] for t in tasks if t.block.first and t.block.first not in covered],
        words=distinct(word for task in tasks for word in task.words),
        keep=terms_in(" ".join(sentences), item.keep),
        faults=[(number, task.fault) for number, task in enumerate(tasks, 1) if task.fault],
    )
    shared = [
        Message("system", render(item, "ladder-system")),
        Message("user", render(item, "ladder-example", context=(), keep=(), faults=())),
        Message("assistant", render(item, "ladder-example-answer")),
    ]

    async def send(*before: Message) -> Reply:
        return await ask(
            item,
            tools,
            [*before, Message("user", request)],
            round=round,
            max_tokens=room_for(" ".join(sentences)) + 4 * len(sentences),
            temperature=item.settings.ladder.temperature if round > 1 else 0,
            shared=len(before),
        )

    try:
        return await send(*shared)
    except PromptTooLong:
        return await send(shared[0])


def _answers(reply: Reply, shown: str) -> tuple[list[int], list[str]]:
    """The reply's numbers and the text under each, or no numbers and all of its text."""
    cleaned = clean_reply(reply.text, shown)
    _, *numbered = _NUMBER.split(cleaned)
    # What follows a blank line is the model's own remark.
    texts = [clean_reply(text.strip().split("\n\n")[0], shown) for text in numbered[1::2]] or [cleaned]
    return list(map(int, numbered[0::2])), [" ".join(text.split()) for text in texts]


def _overlap(one: str, other: str) -> float:
    first, second = (set(re.findall(r"\w+", text.lower())) for text in (one, other))
    return len(first & second) / max(len(first | second), 1)


def _aligned(item: Item, tasks: Sequence[Task], text: str) -> list[Block]:
    """Blocks for a text that rewrites the tasks' sentences alone, less any that would bridge a gap."""
    source = split_sentences(item.text)
    places = [place for task in tasks for place in range(task.block.first, task.block.stop)]
    return [
        replace(block, first=taken[0], stop=taken[-1] + 1)
        for block in align("\n\n".join(source[place] for place in places), text)
        if (taken := places[block.first : block.stop]) and taken[-1] - taken[0] < len(taken)
    ]
