"""Tells a request that an engine cannot serve from an engine that is down, by what else it answers."""

import asyncio
import random
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from ...rules.errors import Outage
from .interface import Message, Refused, Reply, Request

PROBE = Request(
    (Message("system", "Answer in one word."), Message("user", "What is the opposite of cold?")),
    max_tokens=32,
)
"""Known to be good, until a real request has been answered."""

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 30.0
# A request is refused once its failures are this unlikely to be the server's: after 3 on a flawless server,
# and after 12 on one that fails three requests in ten.
_DOUBT = 1e-6
_MOST_CHANCE = 0.5
_CHANCE_IF_REJECTED = 1e-4
_REMEMBERED = 200
# A request that is itself over a limit on tokens is told to slow down for ever.
_TRIES_WHILE_BUSY = 3


@dataclass
class Failure(Exception):
    """One request got no answer. Whose fault that is remains to be seen."""

    cause: str
    rejected: bool = False
    """The server itself blames the request."""
    busy: bool = False
    """The server asks for fewer requests."""
    verdict: type[Refused] = Refused
    ease: Callable[[], bool] = lambda: False
    """Lightens the server's load, and says whether this request had any company."""


@dataclass(eq=False, slots=True)
class _Case:
    failures: int = 0
    recovered: bool = False
    refused: bool = False


class Evidence:
    def __init__(self, name: str, send: Callable[[Request], Awaitable[Reply]], patience: float) -> None:
        self._name, self._send, self._patience = name, send, patience
        self._now = asyncio.get_running_loop().time
        self._known_good = PROBE
        self._probing = asyncio.Lock()
        self._tries: deque[_Case | None] = deque(maxlen=_REMEMBERED)
        """None for each that was answered."""
        self._new_cases_in_a_row = 0
        self._last_good_began = 0.0
        self._failing_since: float | None = None

    async def generate(self, request: Request) -> Reply:
        """A request that has failed is sent again only once one that began after it has been answered."""
        case, doubt, turned_away = _Case(), 1.0, 0
        while True:
            began = self._now()
            try:
                reply = await self._ask(request)
            except Failure as failure:
                if failure.busy and (turned_away := turned_away + 1) <= _TRIES_WHILE_BUSY:
                    failure.ease()
                    continue
                doubt *= self._chance(failure, case)
                if doubt <= _DOUBT:
                    case.refused, self._failing_since = True, None
                    raise failure.verdict(failure.cause) from None
                await self._until_another_is_answered(began)
            else:
                self._known_good, case.recovered = request, True
                if case.failures:
                    self._tries.append(case)  # its failures may have been forgotten while it queued
                else:
                    self._new_cases_in_a_row = 0
                return reply

    def _chance(self, failure: Failure, case: _Case) -> float:
        """That a sound request would have failed just now."""
        if failure.rejected or failure.busy:
            return _CHANCE_IF_REJECTED if failure.rejected else _MOST_CHANCE
        self._new_cases_in_a_row += not case.failures
        case.failures += 1
        others = [each for each in self._tries if each and each is not case and not each.refused]
        self._tries.append(case)
        # Either is a sign of more load than the server holds, and then only a failure alone is evidence.
        again_on_a_shaky_server = case.failures > 1 and any(other.recovered for other in others)
        if (self._new_cases_in_a_row > 1 or again_on_a_shaky_server) and failure.ease():
            return 1.0
        return min(_MOST_CHANCE, (len(others) + 1) / (len(self._tries) + 1))

    async def _until_another_is_answered(self, since: float) -> None:
        pause = _FIRST_PAUSE
        async with self._probing:
            while self._last_good_began < since:
                await asyncio.sleep(pause * random.uniform(0.5, 1))
                pause = min(2 * pause, _LONGEST_PAUSE, self._patience / 4)
                if self._last_good_began < since:
                    await self._probe()

    async def _probe(self) -> None:
        try:
            # With another seed, so that no cache answers for a server that is down.
            await self._ask(replace(self._known_good, seed=random.getrandbits(31)))
        except Failure as failure:
            if failure.busy:
                failure.ease()

    async def _ask(self, request: Request) -> Reply:
        began = self._now()
        try:
            reply = await self._send(request)
        except Failure as failure:
            self._failing_since = self._failing_since or self._now()
            if self._now() - self._failing_since <= self._patience:
                raise
            self._failing_since = None
            raise Outage(f"{self._name} is unavailable ({failure.cause}). Check the server.") from None
        self._tries.append(None)
        self._last_good_began, self._failing_since = max(self._last_good_began, began), None
        return reply
