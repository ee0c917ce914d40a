"""The default method: draft, keep the sentences that are easier and still true, and redo only the rest."""

from ..item import Draft, Item, Verdict
from ..tools import Tools
from ..verdict import best, judge
from .free_edits import apply_rules
from .paragraphs import ParagraphWriter
from .patchwork import Patchwork
from .sentences import SentenceWriter

# While rounds remain, a draft on target must also keep this much meaning, by level. A2 and B1 are what four
# in five of the teachers' references in the TSAR trial set keep; the rest are extrapolated.
_MEANING_AIMS = (0.7, 0.78, 0.86, 0.88, 0.9, 0.9)


async def ladder(item: Item, tools: Tools) -> Verdict:
    settings, patchwork = item.settings.ladder, Patchwork(item, tools)
    writer: SentenceWriter | ParagraphWriter
    if settings.unit == "sentence":
        writer = SentenceWriter(item, tools, patchwork)
        await apply_rules(item, tools, patchwork, round=1)
        await patchwork.judge_easiest(round=1)
    else:
        writer = ParagraphWriter(item, tools, patchwork)
    for round in range(1, (item.max_rounds or settings.max_rounds) + 1):
        if _is_done(item) or not await writer.write(round):
            break
        if not _is_done(item):
            await patchwork.judge_easiest(round)
    return (
        best(item, item.verdicts)
        or next(reversed(item.verdicts), None)
        or await judge(item, tools, item.text, 1)
    )


def _is_done(item: Item) -> bool:
    aim = _MEANING_AIMS[item.target]
    return any(isinstance(v, Draft) and v.miss is None and v.meaning >= aim for v in item.verdicts)
