"""Which fields a server accepts, found by trying them on a request that is known to be good."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from .completions import EXTRAS, TOKEN_LIMITS
from .evidence import Failure
from .interface import Reply

Fields = frozenset[str]


class Dialect:
    def __init__(self, probe: Callable[[Fields], Awaitable[Reply]]) -> None:
        self._probe = probe
        self._extras = EXTRAS
        self.fields = EXTRAS | {TOKEN_LIMITS[0]}
        self._outcomes: dict[Fields, Reply | Failure] = {}
        self._settling = asyncio.Lock()

    async def settle(self, *more: str) -> Reply | Failure:
        """Keeps every field that is accepted, and returns what the probe gets with those.

        No set of fields is tried twice, so this is free once settled, and goes on where an outage ended it.
        """
        async with self._settling:
            self._extras = self._extras.union(more)
            fields = await self._accepted()
            if "temperature" in self.fields - fields:
                logging.getLogger("levelmill").warning("The server rejects `temperature`, and uses its own.")
            self.fields = fields
            return self._outcomes[fields]

    async def _accepted(self) -> Fields:
        if await self._accepts(everything := self._extras | {TOKEN_LIMITS[0]}):
            return everything
        for limit in TOKEN_LIMITS:
            if await self._accepts(fields := frozenset({limit})):
                for extra in sorted(self._extras):
                    fields |= {extra} if await self._accepts(fields | {extra}) else set()
                return fields
        return everything

    async def _accepts(self, fields: Fields) -> bool:
        if fields not in self._outcomes:
            try:
                self._outcomes[fields] = await self._probe(fields)
            except Failure as failure:
                if not failure.rejected:
                    raise
                self._outcomes[fields] = failure
        return isinstance(self._outcomes[fields], Reply)
