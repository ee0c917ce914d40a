"""The default method: rewrite the sentences that are too hard, keep the sound ones, and redo only the rest."""

from ..item import Item, Verdict
from ..tools import Tools
from ..verdict import best
from .patchwork import Patchwork
from .writing import write


async def ladder(item: Item, tools: Tools) -> Verdict:
    patchwork = await Patchwork.of(item, tools)
    for round in range(1, (item.max_rounds or item.settings.ladder.max_rounds) + 1):
        if not (tasks := patchwork.tasks()):
            break
        await patchwork.take(tasks, await write(item, tools, tasks, round), round)
    return best(item, item.verdicts) or item.verdicts[-1]
