"""The work of `check`: the verdict on the rewrite that each row brings."""

from dataclasses import replace

from ..corpus.documents import unwrapped
from ..corpus.pairing import Pair, pair_up
from ..corpus.records import Record
from ..corpus.results import Outcome, Result
from ..rules.cleaning import clean_reply
from ..rules.outcomes import Fault, Reason
from . import status
from .item import Item, Rejection, Verdict
from .rows import RowWork, settled
from .verdict import judge, reject

# A rewrite of this many times the longest item is not worth the checker's time, which grows with its square.
_MOST_GROWTH = 4


class Checking(RowWork[Pair]):
    async def process(self, record: Record) -> list[Result]:
        """A rewrite that is not delivered whole is stored as it came."""
        return [
            result
            if _is_whole(result.outcome)
            else replace(result, outcome=replace(result.outcome, rejected_text=record.rewrite))
            for result in await super().process(record)
        ]

    def _cut(self, record: Record) -> list[Pair]:
        source = record.text or ""
        return pair_up(source, clean_reply(record.rewrite or "", source), self._settings.item_words)

    async def _settle(self, item: Item, passage: Pair) -> Outcome:
        text = unwrapped(passage.rewrite or "")
        if text == item.text and (untouched := status.of_untouched(item)):
            return untouched
        verdict = await self._judge(item, text, passage)
        outcome = settled(item, verdict)
        if isinstance(verdict, Rejection):
            return replace(outcome, risk=verdict.risk, doubt=verdict.doubt, rejected_text=passage.rewrite)
        return replace(outcome, simplified=passage.rewrite)

    async def _judge(self, item: Item, text: str, pair: Pair) -> Verdict:
        if pair.rewrite is None:
            return reject(item, text, 1, Fault(Reason.CONTENT_DROPPED, item.text))
        if pair.fixed:
            return reject(item, text, 1, Fault(Reason.TERM_LOST, item.text))
        if text.count(" ") > _MOST_GROWTH * self._settings.item_words:
            return reject(item, text, 1, Fault(Reason.CONTENT_ADDED))
        return await judge(item, self._tools, text, 1)


def _is_whole(outcome: Outcome) -> bool:
    return all(each.simplified for each in (outcome, *(part.outcome for part in outcome.parts or ())))
