"""How many requests a server gets at once, and how often. Both follow the server, down and up."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from math import inf

from .settings import EngineSettings

# The first requests go this far apart, and ever closer, so that a refusal is heard before all are sent.
_FIRST_GAP, _RAMP = 0.03, 0.99
# Each cut is made up for slowly at first and then faster: one more at once, or twice the rate, after so many.
_CUT, _ANSWERS_FOR_ONE_MORE = 0.7, 25
_SLOWING, _REQUESTS_TO_DOUBLE = 0.97, 500
_RATE_SECONDS = 300  # several of the minutes that services count by
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.1, 20.0
_REFUSAL_SECONDS = 0.5  # by then a refusal has arrived
_TIMER_SLACK = 0.005


@dataclass(frozen=True, slots=True)
class Turn:
    sent: float
    number: int
    load: int
    """The requests in flight then, with this one."""


class Throttle:
    def __init__(self, settings: EngineSettings) -> None:
        self._now = asyncio.get_running_loop().time
        self._queue, self._freed = asyncio.Lock(), asyncio.Event()
        self._most = settings.concurrency
        self._too_slow = settings.timeout / 2  # a server that queues would soon time out
        self._least_gap = 60 / (settings.requests_per_minute or inf)
        self._token_gap = 60 / (settings.tokens_per_minute or inf)
        self._rate = _Rate()
        self._in_flight = self._sent = 0
        self._next = self._tokens_paid = 0.0
        self._room, self._cut_at, self._since_cut = float(self._most), -inf, 0

    @asynccontextmanager
    async def turn(self, tokens: int) -> AsyncIterator[Turn]:
        async with self._queue:
            while (due := self._due()) > (now := self._now()):
                self._freed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(None if due == inf else due):
                        await self._freed.wait()
            start = max(due, now - _TIMER_SLACK)
            self._next = start + self._least_gap
            self._tokens_paid = start + tokens * self._token_gap
            self._rate.send(start)
            self._in_flight += 1
            self._sent += 1
        try:
            yield Turn(start, self._sent, self._in_flight)
        finally:
            self._in_flight -= 1
            self._freed.set()

    def answered(self, turn: Turn, more_tokens: int) -> None:
        """`more_tokens` is what the request cost beyond what its turn was charged, and may be negative."""
        self._tokens_paid += more_tokens * self._token_gap
        self._since_cut += 1
        if self._now() - turn.sent > self._too_slow:
            self.fewer(turn)

    def hold(self, seconds: float) -> None:
        self._next = max(self._next, self._now() + seconds)

    def fewer(self, turn: Turn) -> bool:
        """Requests that were in flight together make one cut. False if this one was alone."""
        load = max(turn.load, self._in_flight + 1)
        if (crowded := load > 1 or turn.number < self._sent) and turn.sent >= self._cut_at:
            self._room = max(1, _CUT * min(load, self._window()))
            self._cut_at, self._since_cut = self._now(), 0
        return crowded

    def slower(self, turn: Turn) -> bool:
        self._rate.close(turn.sent, self._now())
        return True

    def _due(self) -> float:
        full = self._in_flight >= int(self._window())
        return inf if full else max(self._next, self._tokens_paid, self._rate.due)

    def _window(self) -> float:
        return min(self._most, self._room + (self._since_cut / _ANSWERS_FOR_ONE_MORE) ** 2)


class _Rate:
    """What a server takes from one reopening to a later one is the rate that it allows."""

    def __init__(self) -> None:
        self.due = 0.0
        self._taken = self._since_reopening = 0
        self._closed, self._pause = False, _SHORTEST_PAUSE
        self._gap, self._best_gap = 0.0, inf
        self._reopenings: deque[tuple[float, int]] = deque()
        """When, and how many requests the server had taken by then."""

    def send(self, now: float) -> None:
        alone = min(self._pause / 2, _REFUSAL_SECONDS) if self._closed else 0
        if self._closed:
            self._reopen(now)
        self._taken += 1
        self._since_reopening += 1
        followed = self._gap / (1 + (self._since_reopening / _REQUESTS_TO_DOUBLE) ** 2)
        self.due = now + max(alone, followed or _FIRST_GAP * _RAMP**self._since_reopening)

    def close(self, sent: float, now: float) -> None:
        """A request was turned away. The pause doubles if it was the first after the last pause."""
        self._taken -= 1
        if self._reopenings and sent == self._reopenings[-1][0]:
            self._pause = min(_LONGEST_PAUSE, max(2 * self._pause, self._gap))
        elif not self._closed:
            self._pause = _SHORTEST_PAUSE
        self._closed, self.due = True, now + self._pause

    def _reopen(self, now: float) -> None:
        marks, self._closed, self._since_reopening = self._reopenings, False, 0
        while marks and marks[-1][1] >= self._taken:  # it had not reopened after all
            marks.pop()
        while len(marks) > 1 and marks[0][0] < now - _RATE_SECONDS:
            marks.popleft()
        if marks:
            then, taken = marks[0]
            # The one about to be sent is counted: a guess that is too slow would meet no refusal to mend it.
            gap = (now - then) / (self._taken - taken + 1) / _SLOWING
            if now - then > _RATE_SECONDS / 2:
                self._best_gap = min(self._best_gap, gap)
            # A service that is busy with others refuses some at any rate, and would slow us to a halt.
            self._gap = min(gap, 2 * self._best_gap)
        marks.append((now, self._taken))
