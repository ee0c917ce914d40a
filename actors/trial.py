"""Telling a row that crashes its worker from the rows that were merely in flight beside it."""

from collections.abc import Sequence

from ..corpus.store import Shard
from ..rules.errors import Outage
from .failures import Crash
from .runner import Crashes, Runner

# Each split costs the death of a replica and minutes to load another, so there are few and they are wide.
_GROUPS = 12


async def culprits(runner: Runner, shard: Shard, suspects: Sequence[int]) -> Crashes:
    """The rows that crash twice when tried alone, although a row that worked before works in between."""
    found: Crashes = {}
    size = -(-len(suspects) // _GROUPS)
    for start in range(0, len(suspects), size):
        group = suspects[start : start + size]
        if not (crashes := await runner.retry(shard, group)):
            continue
        if not await runner.sound():
            raise everything_crashes(next(iter(crashes.values())))
        found |= await (runner.retry(shard, group) if size == 1 else culprits(runner, shard, sorted(crashes)))
    return found


def everything_crashes(crash: Crash) -> Outage:
    return Outage(f"Too many rows crash for the rows to be the cause ({crash.cause}).")
