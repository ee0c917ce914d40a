"""The ways a call can fail, and running tasks together without wrapping their errors."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Self, TypeVar

from ..rules.errors import Outage

T = TypeVar("T")


class Death(Outage):
    """A worker died or froze with this call in flight. The call may or may not be to blame."""


@dataclass(frozen=True, slots=True)
class Crash:
    """Why a row has no result yet."""

    cause: str
    fatal: bool
    """A worker died, taking other rows' calls with it."""

    @classmethod
    def of(cls, error: BaseException) -> Self:
        return cls(str(error).rstrip("."), True) if isinstance(error, Death) else cls(one_line(error), False)


def one_line(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"


async def despite_one_death(call: Callable[[], Awaitable[T]]) -> T:
    """One death is a lost machine. After two the caller must find out whether it is the cause."""
    try:
        return await call()
    except Death:
        return await call()


@asynccontextmanager
async def together() -> AsyncIterator[asyncio.TaskGroup]:
    """A task group that raises its first failure as it is, so that an Outage stays an Outage."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except BaseExceptionGroup as failures:
        raise failures.exceptions[0] from failures.exceptions[0].__cause__
