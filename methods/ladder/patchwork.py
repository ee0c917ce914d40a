"""Every trusted version of an item's sentences, and the easiest text that they can be joined into."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from ...rules.blocks import Block, worst
from ...rules.burden import burden
from ...rules.outcomes import Fault, Reason
from ...rules.rewriting import quoted_throughout
from ...rules.sentences import split_sentences
from ..item import Draft, Item
from ..tools import Tools
from ..verdict import judge


@dataclass(frozen=True, slots=True)
class Patch:
    block: Block
    burden: float

    @property
    def text(self) -> str:
        return self.block.rewrite


class Patchwork:
    def __init__(self, item: Item, tools: Tools) -> None:
        self._item = item
        self._tools = tools
        self._originals: list[Patch] = []
        self._patches: list[Patch] = []
        self._offered: set[Block] = set()
        self._quoted: set[str] | None = None

    async def easiest(self) -> Sequence[Patch]:
        """The patches of least total burden that cover the source once, in order."""
        covers: dict[int, tuple[float, tuple[Patch, ...]]] = {0: (0.0, ())}
        for patch in sorted([*await self._source(), *self._patches], key=lambda patch: patch.block.first):
            total, chosen = covers[patch.block.first]
            total += patch.burden
            if patch.block.stop not in covers or total < covers[patch.block.stop][0]:
                covers[patch.block.stop] = total, (*chosen, patch)
        return covers[max(covers)][1]

    async def revise(self, edit: Callable[[str], Awaitable[str]], round: int) -> None:
        """Offers what `edit` makes of each sentence of the easiest text so far, outside quotations."""
        quoted = await self._quoted_sentences()

        async def revise_block(block: Block) -> None:
            sentences = split_sentences(block.rewrite)
            for at, edited in enumerate(await asyncio.gather(*map(edit, sentences))):
                text = " ".join([*sentences[:at], edited, *sentences[at + 1 :]])
                if edited != sentences[at] and await self.offer(replace(block, rewrite=text), round):
                    sentences[at] = edited

        patches = await self.easiest()
        await asyncio.gather(*(revise_block(patch.block) for patch in patches if patch.text not in quoted))

    async def offer(self, block: Block, round: int) -> bool:
        """Keeps a new version of some sentences if it is easier than they are, and surely as true."""
        if block in self._offered or block.rewrite == block.source:
            return False
        self._offered.add(block)
        patch = await self._weigh(block)
        replaced = (await self._source())[block.first : block.stop]
        if patch.burden >= sum(original.burden for original in replaced):
            fault: Fault | None = Fault(Reason.TOO_HARD)
        elif not (fault := await self._find_fault(block)):
            self._patches.append(patch)
        note = {"sentence": block.source, "patch": block.rewrite, "rejected": fault and fault.reason}
        self._item.notes.append((round, dict(note)))
        return fault is None

    async def judge_easiest(self, round: int) -> None:
        patches = await self.easiest()
        text = " ".join(patch.text for patch in patches)
        if text == self._item.text or any(verdict.text == text for verdict in self._item.verdicts):
            return
        verdict = await judge(self._item, self._tools, text, round)
        if isinstance(verdict, Draft) and verdict.miss == Reason.TOO_EASY:
            await self.restore([patch.block for patch in patches], round)

    async def restore(self, blocks: Sequence[Block], round: int) -> None:
        """Puts source sentences back into a draft that is too easy, as few as bring it up to the level."""
        texts = [
            " ".join([*(b.source for b in blocks[:count]), *(b.rewrite for b in blocks[count:])])
            for count in range(1, len(blocks))
        ]
        for text, rating in zip(texts, await asyncio.gather(*map(self._tools.level, texts)), strict=True):
            if rating.level == self._item.target:
                await judge(self._item, self._tools, text, round)
                return

    async def _source(self) -> Sequence[Patch]:
        if not self._originals:
            sentences = enumerate(split_sentences(self._item.text))
            self._originals = await asyncio.gather(
                *(self._weigh(Block(n, n + 1, s, s)) for n, s in sentences)
            )
        return self._originals

    async def _quoted_sentences(self) -> set[str]:
        if self._quoted is None:
            source = await self._tools.analyse(self._item.text)
            inside = quoted_throughout(source)
            self._quoted = {s.text for s, is_quoted in zip(source, inside, strict=True) if is_quoted}
        return self._quoted

    async def _weigh(self, block: Block) -> Patch:
        return Patch(
            block, burden(block.rewrite, await self._tools.vocabulary(block.rewrite), self._item.target)
        )

    async def _find_fault(self, block: Block) -> Fault | None:
        item, tools = self._item, self._tools
        if fault := await tools.guard(block.source, block.rewrite, item.keep):
            return fault
        doubt = worst((await tools.check(block.source, block.rewrite)).doubts)
        return doubt.fault if doubt and doubt.risk > (1 - item.settings.ladder.min_entailment) / 2 else None
