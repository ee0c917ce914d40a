"""Every version of an item's sentences that is still trusted, and the best text that they make up."""

import asyncio
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Self

from ...rules.blocks import Block, worst
from ...rules.burden import burden
from ...rules.outcomes import Fault, Reason
from ...rules.sentences import sentence_spans, split_sentences
from ..item import Draft, Item, Rejection, Verdict
from ..target import HardSentence, hard_sentences
from ..tools import Tools
from ..verdict import best, judge, on_target, reject

_RISK_COST = 10.0
"""In units of `burden`: a tenth more risk weighs as much as a word above the level."""


@dataclass(slots=True, eq=False)
class Patch:
    block: Block
    burden: float
    risk: float = 0.0
    """Until the verdict has read it, it is taken to have none."""

    @property
    def cost(self) -> float:
        return self.burden + _RISK_COST * self.risk

    def overlaps(self, block: Block) -> bool:
        return block.first < self.block.stop and self.block.first < block.stop


class Patchwork:
    def __init__(self, item: Item, tools: Tools) -> None:
        self._item, self._tools = item, tools
        self._source: list[Patch] = []
        self._patches: list[Patch] = []
        self._offered: set[Block] = set()

    @classmethod
    async def of(cls, item: Item, tools: Tools) -> Self:
        patchwork, sentences = cls(item, tools), enumerate(split_sentences(item.text))
        patchwork._source = await asyncio.gather(
            *(patchwork._weigh(Block(n, n + 1, s, s)) for n, s in sentences)
        )
        return patchwork

    def to_redo(self) -> list[HardSentence]:
        """The source's sentences whose best versions are too hard or too doubtful, the worst first."""
        item, cover = self._item, self._cover()
        most, chosen = item.settings.ladder.retry_risk, best(item, item.verdicts)
        if chosen and on_target(chosen) and all(doubt.risk <= most for doubt in chosen.doubts):
            return []
        draft, spans = self._verdict_on(cover), sentence_spans(_joined(cover))
        hard = hard_sentences(item, draft if isinstance(draft, Draft) else None)
        starts = list(accumulate((len(patch.block.rewrite) + 1 for patch in cover), initial=0))
        blamed = {cover[bisect(starts, spans[sentence.index][0]) - 1] for sentence in hard}
        known = {sentence.index: sentence for sentence in hard_sentences(item)}
        return [
            known.get(at) or HardSentence(at, self._source[at].block.source, (), False)
            for patch in sorted(cover, key=lambda patch: -patch.cost)
            if patch in blamed or patch.risk > most
            for at in range(patch.block.first, patch.block.stop)
        ]

    async def take(self, blocks: Sequence[Block], round: int) -> None:
        """Judges the best text that the new versions allow, and falls back until one is sound."""
        faults = await asyncio.gather(*(self._offer(block, round) for block in blocks))
        while await self._judge(self._cover(), round):
            pass
        if not self._item.verdicts:
            fault = next(filter(None, faults), Fault(Reason.UNCHANGED))
            reject(self._item, " ".join(block.rewrite for block in blocks), round, fault)

    def result(self) -> Verdict:
        """Short of the target, the best cover is safer than the draft that comes nearest at any risk."""
        chosen, own = best(self._item, self._item.verdicts), self._verdict_on(self._cover())
        if isinstance(own, Draft) and not on_target(chosen):
            return own
        return chosen or self._item.verdicts[-1]

    def _cover(self) -> Sequence[Patch]:
        """The patches of least total cost that cover the source once, in order."""
        covers: dict[int, tuple[float, tuple[Patch, ...]]] = {0: (0.0, ())}
        for patch in sorted([*self._source, *self._patches], key=lambda patch: patch.block.first):
            total, chosen = covers[patch.block.first]
            total += patch.cost
            if patch.block.stop not in covers or total < covers[patch.block.stop][0]:
                covers[patch.block.stop] = total, (*chosen, patch)
        return covers[len(self._source)][1]

    async def _offer(self, block: Block, round: int) -> Fault | None:
        """The guards read it in its place, where a name may stand for a pronoun."""
        item, source = self._item, self._source
        block = replace(block, source=_joined(source[block.first : block.stop]))
        if block in self._offered or block.rewrite == block.source:
            return None
        self._offered.add(block)
        patch = await self._weigh(block)
        in_place = _joined([*source[: block.first], patch, *source[block.stop :]])
        fault = await self._tools.guard(item.text, in_place if block.rewrite else "", item.keep)
        note = {"sentence": block.source, "patch": block.rewrite, "rejected": fault and fault.reason}
        item.notes.append((round, dict(note)))
        if not fault:
            self._patches.append(patch)
        return fault

    async def _judge(self, cover: Sequence[Patch], round: int) -> bool:
        """True if the verdict has changed which cover is best."""
        changed = [patch for patch in cover if patch in self._patches]
        if not changed:
            return False
        verdict = await self._verdict_for(cover, round)
        for patch in changed:
            patch.risk = max((d.risk for d in verdict.doubts if patch.overlaps(d.block)), default=patch.risk)
        if isinstance(verdict, Rejection):
            doubt = worst(verdict.doubts)
            # With no doubt to go by, the fault lies in how the versions fit together, so the newest goes.
            suspects = [patch for patch in changed if doubt and patch.overlaps(doubt.block)]
            self._patches.remove(max(suspects or changed, key=self._patches.index))
        elif verdict.miss == Reason.TOO_EASY:
            await self._restore(cover, round)
        return self._cover() != cover

    async def _restore(self, cover: Sequence[Patch], round: int) -> None:
        """Puts source sentences back into a draft that is too easy, as few as bring it up to the level."""
        covers = [[*self._source[: patch.block.first], *cover[at:]] for at, patch in enumerate(cover) if at]
        ratings = await asyncio.gather(*(self._tools.level(_joined(each)) for each in covers))
        for restored, rating in zip(covers, ratings, strict=True):
            if rating.level == self._item.target:
                await self._verdict_for(restored, round)
                return

    async def _verdict_for(self, cover: Sequence[Patch], round: int) -> Verdict:
        return self._verdict_on(cover) or await judge(self._item, self._tools, _joined(cover), round)

    def _verdict_on(self, cover: Sequence[Patch]) -> Verdict | None:
        text = _joined(cover)
        return next((verdict for verdict in self._item.verdicts if verdict.text == text), None)

    async def _weigh(self, block: Block) -> Patch:
        vocabulary = await self._tools.vocabulary(block.rewrite)
        return Patch(block, burden(block.rewrite, vocabulary, self._item.target))


def _joined(patches: Sequence[Patch]) -> str:
    return " ".join(patch.block.rewrite for patch in patches)
