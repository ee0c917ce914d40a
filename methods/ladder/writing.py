"""One call that rewrites some sentences of an item. They are numbered, so that none is dropped unseen."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from ...models.engines.interface import Message, PromptTooLong, Reply
from ...rules.blocks import Block, align
from ...rules.cleaning import clean_reply
from ...rules.guards import terms_in
from ...rules.levels import Level
from ...rules.outcomes import Fault, Reason
from ...rules.words import distinct
from ..asking import ask, room_for
from ..item import Item
from ..prompts import render
from ..target import HardSentence
from ..tools import Tools
from ..verdict import judge_reply, reject

_EXAMPLES = yaml.safe_load(Path(__file__).with_name("examples.yaml").read_bytes())
_NUMBER = re.compile(r"^[ \t]*(\d{1,3})[.):](?:[ \t]+|$)", re.MULTILINE)


async def write(item: Item, tools: Tools, asked: Sequence[HardSentence], round: int) -> list[Block]:
    """New versions of the sentences. A reply that holds none is recorded as a rejection."""
    shown = " ".join(sentence.text for sentence in asked)
    reply = await _ask(item, tools, asked, round)
    numbers, answers = _answers(reply, shown)
    in_order = list(range(1, (len(numbers) if reply.cut_off else len(asked)) + 1))
    if numbers == in_order and (whole := answers[: -1 if reply.cut_off else None]):
        return [Block(s.index, s.index + 1, s.text, text) for s, text in zip(asked, whole, strict=False)]
    text = " ".join(answers)
    if reply.cut_off or not text:
        reject(item, text, round, Fault(Reason.INCOMPLETE if reply.cut_off else Reason.EMPTY_REPLY))
        return []
    # The model merged sentences or ignored the numbers, and may have rewritten more than it was asked to.
    if _overlap(text, item.text) >= _overlap(text, shown):
        await judge_reply(item, tools, replace(reply, text=text), round)
        return align(item.text, text)
    return _aligned(asked, text)


async def _ask(item: Item, tools: Tools, asked: Sequence[HardSentence], round: int) -> Reply:
    """The item's other sentences are not shown: a small model rewrites them too, however they are marked."""
    sentences = [sentence.text for sentence in asked]
    request = render(
        item,
        "ladder-request",
        sentences=sentences,
        words=distinct(word for sentence in asked for word in sentence.words),
        keep=terms_in(" ".join(sentences), item.keep),
    )
    is_repeat = any(call.request.messages[-1].content == request for call in item.calls)
    system = Message("system", render(item, "ladder-system"))

    async def send(*shared: Message) -> Reply:
        return await ask(
            item,
            tools,
            [*shared, Message("user", request)],
            round=round,
            max_tokens=room_for(" ".join(sentences)) + 4 * len(sentences),
            temperature=item.settings.ladder.temperature if is_repeat else 0,
            shared=len(shared),
        )

    try:
        return await send(system, *_examples(item))
    except PromptTooLong:
        return await send(system)


def _examples(item: Item) -> Iterator[Message]:
    for example in _EXAMPLES if item.settings.ladder.examples else ():
        answers = example["answers"][min(item.target, Level.B2).name]
        words = [word for word, level in example["words"].items() if Level[level] > item.target]
        yield Message(
            "user", render(item, "ladder-request", sentences=example["sentences"], words=words, keep=())
        )
        yield Message("assistant", "\n".join(f"{number}. {text}" for number, text in enumerate(answers, 1)))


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


def _aligned(asked: Sequence[HardSentence], text: str) -> list[Block]:
    """Blocks for a text that rewrites the asked sentences alone, less any that would bridge a gap."""
    places = [sentence.index for sentence in asked]
    return [
        replace(block, first=taken[0], stop=taken[-1] + 1)
        for block in align("\n\n".join(sentence.text for sentence in asked), text)
        if (taken := places[block.first : block.stop]) and taken[-1] - taken[0] < len(taken)
    ]
