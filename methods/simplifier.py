"""The work of `simplify`: a method rewrites each item that needs it."""

from functools import cached_property

from ..corpus.documents import Passage, cut
from ..corpus.records import Record
from ..corpus.results import Outcome
from ..models.engines.interface import PromptTooLong, Refused
from ..rules.outcomes import Fault, Reason
from . import status
from .catalogue import Method, find_method
from .item import Item
from .rows import RowWork, settled
from .verdict import best, reject


class Simplifier(RowWork[Passage]):
    @cached_property
    def _method(self) -> Method:
        return find_method(self._settings.method)

    def _cut(self, record: Record) -> list[Passage]:
        return cut(record.text or "", self._settings.item_words)

    async def _settle(self, item: Item, passage: Passage) -> Outcome:
        if untouched := status.of_untouched(item):
            return untouched
        try:
            return settled(item, await self._method.simplify(item, self._tools))
        except PromptTooLong:
            return settled(item, best(item, item.verdicts))
        except Refused as refusal:
            fault = Fault(Reason.REFUSED, str(refusal))
            return settled(item, best(item, item.verdicts) or reject(item, "", 0, fault))
