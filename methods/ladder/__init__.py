"""The default method: rewrite the hard sentences, keep the sound ones, and redo only the rest."""

import asyncio
from collections import Counter

from ..item import Item, Verdict
from ..target import hard_sentences
from ..tools import Tools
from .patchwork import Patchwork
from .writing import write


async def ladder(item: Item, tools: Tools) -> Verdict:
    patchwork, hard = await Patchwork.of(item, tools), hard_sentences(item)
    await patchwork.take(await write(item, tools, hard, round=1), round=1)
    retries: Counter[int] = Counter()
    for round in range(2, (item.max_rounds or item.settings.ladder.max_rounds) + 1):
        # The worse half of the sentences holds most of the gain, but each gets its turn.
        if not (asked := sorted(patchwork.to_redo(), key=lambda s: retries[s.index])[: (len(hard) + 1) // 2]):
            break
        retries.update(sentence.index for sentence in asked)
        # Asked for one sentence, a model simplifies further, and loses less, than among several.
        written = await asyncio.gather(*(write(item, tools, [sentence], round) for sentence in asked))
        await patchwork.take([block for blocks in written for block in blocks], round)
    return patchwork.result()
