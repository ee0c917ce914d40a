"""The default method: rewrite the hard sentences, keep the sound ones, and redo only the rest."""

import asyncio
from collections import Counter

from ..item import Item, Verdict
from ..target import hard_sentences
from ..tools import Tools
from ..verdict import best
from .patchwork import Patchwork
from .writing import write


async def ladder(item: Item, tools: Tools) -> Verdict:
    patchwork, hard = await Patchwork.of(item, tools), hard_sentences(item)
    await patchwork.take(await write(item, tools, hard, round=1), round=1)
    retries: Counter[int] = Counter()
    for round in range(2, (item.max_rounds or item.settings.ladder.max_rounds) + 1):
        # A third try seldom beats a sound version, and the worse half of them holds most of the gain.
        worth = [s for s in patchwork.to_redo() if retries[s.index] < 2 - patchwork.is_rewritten(s.index)]
        if not (asked := worth[: (len(hard) + 1) // 2]):
            break
        retries.update(sentence.index for sentence in asked)
        # Asked for one sentence, a model simplifies further, and loses less, than among several.
        written = await asyncio.gather(*(write(item, tools, [sentence], round) for sentence in asked))
        await patchwork.take([block for blocks in written for block in blocks], round)
    return best(item, item.verdicts) or item.verdicts[-1]
