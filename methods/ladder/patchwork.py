"""Every version of an item's sentences that is still trusted, and the best text that they make up."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Self

from ...rules.blocks import Block, worst
from ...rules.burden import burden
from ...rules.outcomes import Fault, Reason
from ...rules.sentences import sentence_spans, split_sentences
from ..item import Draft, Item, Rejection, Verdict
from ..target import hard_sentences
from ..tools import Tools
from ..verdict import best, judge, on_target, reject
from .writing import Task

_RISK_COST = 10.0
"""In units of `burden`: a tenth more risk weighs as much as a word above the level."""
_MOST_FAILURES = 2
"""A sentence that has come back no better so often is given up."""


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
        self._faults: dict[int, Fault] = {}
        self._failures: Counter[int] = Counter()
        """These two go by the place of a block's first sentence."""

    @classmethod
    async def of(cls, item: Item, tools: Tools) -> Self:
        patchwork, sentences = cls(item, tools), enumerate(split_sentences(item.text))
        patchwork._source = await asyncio.gather(*(patchwork._weigh(Block(n, n + 1, s, s)) for n, s in sentences))
        return patchwork

    def tasks(self) -> list[Task]:
        """What to ask for next: doubtful sentences again from their source, and hard ones from where they are."""
        item, cover = self._item, self._cover()
        most, chosen = item.settings.ladder.retry_risk, best(item, item.verdicts)
        if chosen and on_target(chosen) and all(doubt.risk <= most for doubt in chosen.doubts):
            return []
        draft, text = self._verdict_on(cover), _joined(cover)
        hard = hard_sentences(item, draft if isinstance(draft, Draft) else None)
        spans, tasks = sentence_spans(text), []
        for patch, end in zip(cover, accumulate(len(p.block.rewrite) + 1 for p in cover), strict=True):
            block, fault = patch.block, self._faults.get(patch.block.first)
            inside = [each for each in hard if end - len(block.rewrite) - 1 <= spans[each.index][0] < end]
            if patch.risk > most:
                tasks.append(Task(replace(block, rewrite=block.source), fault=Fault(Reason.MEANING_CHANGED)))
            elif inside:
                tasks.append(Task(block, tuple(word for each in inside for word in each.words), fault))
        return [task for task in tasks if self._failures[task.block.first] < _MOST_FAILURES]

    async def take(self, tasks: Sequence[Task], blocks: Sequence[Block], round: int) -> None:
        """Judges the best text that the new versions allow, and falls back until one is sound."""
        before = self._cover()
        self._faults.clear()
        await asyncio.gather(*(self._offer(block, round) for block in blocks))
        while await self._judge(self._cover(), round):
            pass
        new = [patch for patch in self._cover() if patch not in before]
        self._failures.update(t.block.first for t in tasks if not any(p.overlaps(t.block) for p in new))
        if not any(verdict.round == round for verdict in self._item.verdicts):
            fault = next(iter(self._faults.values()), Fault(Reason.UNCHANGED))
            reject(self._item, " ".join(block.rewrite for block in blocks), round, fault)

    def _cover(self) -> Sequence[Patch]:
        """The patches of least total cost that cover the source once, in order."""
        covers: dict[int, tuple[float, tuple[Patch, ...]]] = {0: (0.0, ())}
        for patch in sorted([*self._source, *self._patches], key=lambda patch: patch.block.first):
            total, chosen = covers[patch.block.first]
            total += patch.cost
            if patch.block.stop not in covers or total < covers[patch.block.stop][0]:
                covers[patch.block.stop] = total, (*chosen, patch)
        return covers[len(self._source)][1]

    async def _offer(self, block: Block, round: int) -> None:
        """The guards read it in its place, where a name may stand for a pronoun."""
        item, source = self._item, self._source
        block = replace(block, source=_joined(source[block.first : block.stop]))
        if block in self._offered or block.rewrite == block.source:
            return
        self._offered.add(block)
        patch = await self._weigh(block)
        in_place = _joined([*source[: block.first], patch, *source[block.stop :]])
        fault = await self._tools.guard(item.text, in_place, item.keep) if block.rewrite else Fault(Reason.EMPTY_REPLY)
        item.notes.append((round, {"sentence": block.source, "patch": block.rewrite, "rejected": fault and fault.reason}))
        if fault:
            self._faults[block.first] = fault
        else:
            self._patches.append(patch)

    async def _judge(self, cover: Sequence[Patch], round: int) -> bool:
        """True if the verdict has changed which cover is best."""
        changed = [patch for patch in cover if patch in self._patches]
        if not changed:
            return False
        verdict = self._verdict_on(cover) or await judge(self._item, self._tools, _joined(cover), round)
        for patch in changed:
            patch.risk = max((d.risk for d in verdict.doubts if patch.overlaps(d.block)), default=patch.risk)
        if isinstance(verdict, Rejection):
            doubt = worst(verdict.doubts)
            # With no doubt to go by, the fault lies in how the versions fit together, so the newest goes.
            suspects = [patch for patch in changed if doubt and patch.overlaps(doubt.block)]
            blamed = max(suspects or changed, key=self._patches.index)
            self._patches.remove(blamed)
            self._faults[blamed.block.first] = verdict.fault
        elif verdict.miss == Reason.TOO_EASY:
            await self._restore(cover, round)
        return self._cover() != cover

    async def _restore(self, cover: Sequence[Patch], round: int) -> None:
        """Puts source sentences back into a draft that is too easy, as few as bring it up to the level."""
        covers = [[*self._source[: patch.block.first], *cover[at:]] for at, patch in enumerate(cover) if at]
        ratings = await asyncio.gather(*(self._tools.level(_joined(each)) for each in covers))
        for restored, rating in zip(covers, ratings, strict=True):
            if rating.level == self._item.target and not self._verdict_on(restored):
                if on_target(await judge(self._item, self._tools, _joined(restored), round)):
                    return

    def _verdict_on(self, cover: Sequence[Patch]) -> Verdict | None:
        text = _joined(cover)
        return next((verdict for verdict in self._item.verdicts if verdict.text == text), None)

    async def _weigh(self, block: Block) -> Patch:
        vocabulary = await self._tools.vocabulary(block.rewrite)
        return Patch(block, burden(block.rewrite, vocabulary, self._item.target))


def _joined(patches: Sequence[Patch]) -> str:
    return " ".join(patch.block.rewrite for patch in patches)
