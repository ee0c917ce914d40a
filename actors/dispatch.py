"""The driver's loop: hand out shards, keep as many runners as the pools can use, and know when to stop."""

import asyncio
import logging
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Protocol

from ..corpus.store import Run, Shard
from ..rules.errors import Outage
from .failures import together
from .first_items import FAILURES_TO_STOP, Causes, stop_if_hopeless
from .metering import Reading
from .runner import Crashes, Ending, MakeWork, Runner
from .spending import Spending
from .trial import culprits, everything_crashes
from .workers import Call

_TICK_SECONDS = 0.5
_TRIALS_PER_SHARD = 8
# A few rows that crash are bad rows. More than these, and more than this share, are a broken worker.
_FEW_CRASHES, _CRASH_SHARE = 3, 0.25

_log = logging.getLogger("levelmill")


class Site(Protocol):
    """Where pools and runners run: this process, or Ray."""

    calls: dict[str, Call]

    def runner(self, run: Run, make_work: MakeWork) -> Runner: ...

    async def resize(self, shards_left: int, load: Counter[str]) -> int:
        """Fits the pools to the backlog, and returns how many runners they can keep busy."""

    def count(self, statuses: Mapping[str, int], tokens: int) -> None: ...


@dataclass(eq=False, slots=True)
class _Seat:
    runner: Runner
    load: Counter[str] = field(default_factory=Counter)
    ready: bool = False
    on_trial: int = 0


class Dispatcher:
    def __init__(
        self,
        site: Site,
        shards: Iterable[Shard],
        spending: Spending,
        patience: float,
        on_progress: Callable[[int], None],
        on_commit: Callable[[Shard], None],
    ) -> None:
        self._site, self._spending, self._patience = site, spending, patience
        self._on_progress, self._on_commit = on_progress, on_commit
        self._queue = deque(shards)
        self._left = len(self._queue)
        self._seats: set[_Seat] = set()
        self._feeding = self._wanted = 0
        self._rows_open: dict[str, int] = {}
        self._rows_committed = self._rows_crashed = 0
        self._progressed = time.monotonic()
        self._causes = Causes()
        self._court = asyncio.Lock()
        self._seat_freed = asyncio.Event()

    async def run(self, run: Run, make_work: MakeWork) -> None:
        async with together() as group:
            while self._left and (self._seats or not self._spending.stopped):
                await self._staff(group, lambda: self._site.runner(run, make_work))
                self._on_progress(self._rows_done())
                if self._spending.unsaved:
                    await asyncio.to_thread(self._spending.save)
                self._spending.check()
                self._stop_if_stuck()
                if self._left and self._causes[None] < FAILURES_TO_STOP:
                    stop_if_hopeless(self._causes, self._spending.limits.failed_share)
                with suppress(TimeoutError):
                    async with asyncio.timeout(_TICK_SECONDS):  # wait_for can swallow a cancellation
                        await self._seat_freed.wait()
                self._seat_freed.clear()
        self._on_progress(self._rows_done())
        if self._left:
            raise self._spending.outage()

    async def _staff(self, group: asyncio.TaskGroup, new_runner: Callable[[], Runner]) -> None:
        self._wanted = await self._site.resize(self._left, self._load())
        while self._feeding < min(self._wanted, len(self._queue)) and not self._spending.stopped:
            seat = _Seat(new_runner())
            self._seats.add(seat)
            self._feeding += 1
            group.create_task(self._employ(seat))

    async def _employ(self, seat: _Seat) -> None:
        try:
            async with together() as group:
                watching = group.create_task(self._watch(seat))
                await self._feed(seat)
                watching.cancel()
            if seat.ready:
                self._note(seat, await seat.runner.reading())
        finally:
            await seat.runner.close()
            self._seats.discard(seat)
            self._seat_freed.set()

    async def _feed(self, seat: _Seat) -> None:
        """A runner takes its next shard as soon as it has room, so a slow row holds up only its own shard."""
        async with together() as group:
            while self._has_work() and self._feeding <= self._wanted:
                # A runner that is still waiting for a machine must not hold a shard.
                if seat.on_trial or not seat.ready:
                    await asyncio.sleep(_TICK_SECONDS / 10)
                    continue
                shard = self._queue.popleft()
                self._rows_open[shard.name] = 0
                await seat.runner.start(shard)
                group.create_task(self._settle(seat, shard))
            self._feeding -= 1

    async def _settle(self, seat: _Seat, shard: Shard) -> None:
        skip: Crashes = {}
        for _ in range(_TRIALS_PER_SHARD):
            ending = await seat.runner.finish(shard, tuple(skip))
            if not ending.crashes:
                return self._ended(shard, ending, skip)
            async with self._isolated(seat, ending.crashes):
                skip |= (found := await culprits(seat.runner, shard, sorted(ending.crashes)))
            self._rows_crashed += len(found)
            tried = self._rows_done() + self._rows_crashed
            if found and self._rows_crashed > max(_FEW_CRASHES, _CRASH_SHARE * tried):
                break
        raise everything_crashes(next(iter(ending.crashes.values())))

    @asynccontextmanager
    async def _isolated(self, seat: _Seat, crashes: Crashes) -> AsyncIterator[None]:
        """Deaths are tried one at a time in the whole run, or one row could be blamed for another's."""
        if not any(crash.fatal for crash in crashes.values()):
            yield
            return
        seat.on_trial += 1
        try:
            async with self._court:
                yield
        finally:
            seat.on_trial -= 1

    def _ended(self, shard: Shard, ending: Ending, skipped: Crashes) -> None:
        if not ending.committed:
            self._spending.stop()
            return
        del self._rows_open[shard.name]
        self._left -= 1
        self._rows_committed += shard.rows
        self._progressed = time.monotonic()
        self._site.count(ending.statuses, 0)
        self._on_commit(shard)
        for crash in skipped.values():
            _log.warning("A row of shard %s is skipped: it crashes every time (%s).", shard.name, crash.cause)

    async def _watch(self, seat: _Seat) -> None:
        while True:
            self._note(seat, await seat.runner.reading())
            seat.ready = True
            if self._spending.stopped:
                await seat.runner.stop()
            await asyncio.sleep(_TICK_SECONDS)

    def _note(self, seat: _Seat, reading: Reading) -> None:
        rows = {name: done for name, done in reading.rows.items() if name in self._rows_open}
        if reading.answers or any(done > self._rows_open[name] for name, done in rows.items()):
            self._progressed = time.monotonic()
        self._rows_open |= rows
        self._causes += reading.causes
        seat.load = reading.load
        self._spending.tokens += reading.tokens
        self._site.count({}, reading.tokens)

    def _stop_if_stuck(self) -> None:
        if time.monotonic() - self._progressed > self._patience:
            pools = " and ".join(f"the {name} pool" for name in sorted(self._load())) or "the shard runner"
            raise Outage(
                f"No progress for {self._patience:g} seconds (cluster.patience): {pools} gave no answer."
            )

    def _has_work(self) -> bool:
        return bool(self._queue) and not self._spending.stopped

    def _load(self) -> Counter[str]:
        return sum((seat.load for seat in self._seats), Counter())

    def _rows_done(self) -> int:
        return self._rows_committed + sum(self._rows_open.values())
