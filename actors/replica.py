"""The two ends of a call to a pool on Ray."""

import asyncio
import getpass
import logging
import os
import re
import tempfile
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import psutil
from filelock import AsyncFileLock
from ray.serve.exceptions import DeploymentUnavailableError
from ray.serve.handle import DeploymentHandle

from ..models.engines.interface import Refused
from ..rules.errors import Outage, UsageError
from .failures import Death, despite_one_death, one_line
from .inheritance import Inheritance
from .workers import Pool, Worker, has_died

# Time for Serve's router to learn that a replica is gone.
_PAUSE_SECONDS = 1
# An engine's outage is tried on other replicas for this long. An endpoint has had its own patience by then.
_OUTAGE_SECONDS = 30
# A replica that could not load stays this long to say why, and is then replaced.
_REFUSAL_SECONDS = 20

_log = logging.getLogger("levelmill")


@dataclass(frozen=True, slots=True)
class _Raised:
    """A worker's error travels as a value, so whatever the call itself raises is Ray's."""

    error: Exception
    at_load: bool = False


class Replica:
    async def __init__(self, pool: Pool, stall: float, inheritance: Inheritance) -> None:  # type: ignore[misc]
        inheritance.adopt()
        self._stall = stall
        self._in_flight = 0
        self._refusal: _Raised | None = None
        # Raised here, an error would be retried for minutes and reach the user as a deployment log.
        try:
            self._worker = await _load(pool)
        except (UsageError, Outage) as error:
            self._refusal = _Raised(type(error)(f"{error}{_logged_errors()}"), at_load=True)
        except Exception as error:
            _log.exception("The %s pool cannot load.", pool.name)
            self._refusal = _Raised(Outage(f"The {pool.name} pool cannot load ({one_line(error)})."), True)
        self._progressed = time.monotonic()

    async def __call__(self, operation: str | None, argument: Any) -> Any:
        if self._refusal or operation is None:
            return self._refusal
        if not self._in_flight:
            self._progressed = time.monotonic()
        self._in_flight += 1
        try:
            answer = await self._worker.call(operation, argument)
        except (UsageError, Outage, Refused) as error:
            if isinstance(error, Outage) and await has_died(self._worker):
                _die(str(error))
            answer = _Raised(error)
        except Exception as error:
            _log.exception("A call failed.")
            answer = _Raised(RuntimeError(one_line(error)))  # the original may not survive pickling
        finally:
            self._in_flight -= 1
        self._progressed = time.monotonic()
        return answer

    async def check_health(self) -> None:
        silence = time.monotonic() - self._progressed
        if self._refusal:
            if silence > _REFUSAL_SECONDS:
                _die(str(self._refusal.error))
        elif self._in_flight and silence > self._stall:
            _die(f"No call has been answered for {silence:.0f} seconds.")
        elif await has_died(self._worker):
            _die("The engine has died.")


async def _load(pool: Pool) -> Worker:
    """vLLM sizes its cache by the memory that is free as it loads, so the replicas on one GPU take turns."""
    gpu = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0]
    lock = Path(tempfile.gettempdir(), f"levelmill-{getpass.getuser()}-gpu-{gpu}.lock")
    async with AsyncFileLock(lock) if pool.size.gpus else nullcontext():
        return await pool.open()


def _logged_errors() -> str:
    """vLLM's core says why it failed only in this worker's log, which the driver does not see."""
    log = Path("/proc/self/fd/2")
    errors = re.findall(
        r"\w*(?:Error|Exception): .+", log.read_text(errors="replace") if log.is_file() else ""
    )
    last = [error[:400] for error in dict.fromkeys(errors)][-2:]
    return f" Its log says: {' '.join(last)}" if last else ""


def _die(cause: str) -> NoReturn:
    """At once: a replica that fails fast has the shortest queue, and would be sent most of the calls."""
    _log.error("%s This replica ends, to be replaced.", cause)
    for child in psutil.Process().children(recursive=True):  # a frozen engine would keep its GPU's memory
        with suppress(psutil.Error):
            child.kill()
    os._exit(1)


class RemotePool:
    """Serve does not retry the calls in flight on a replica that dies, so this does."""

    def __init__(self, name: str, handle: DeploymentHandle[Any], patience: float) -> None:
        self._name, self._handle, self._patience = name, handle, min(patience / 2, _OUTAGE_SECONDS)

    async def __call__(self, operation: str, argument: Any) -> Any:
        deadline = None
        while isinstance(answer := await despite_one_death(lambda: self._send(operation, argument)), _Raised):
            deadline = deadline or time.monotonic() + self._patience
            if not (answer.at_load or isinstance(answer.error, Outage)) or time.monotonic() > deadline:
                raise answer.error
            await asyncio.sleep(_PAUSE_SECONDS)
        return answer

    async def ready(self) -> None:
        """Waits for the first replica, and raises whatever kept it from loading."""
        if refusal := await despite_one_death(lambda: self._send(None, None)):
            raise refusal.error

    async def _send(self, operation: str | None, argument: Any) -> Any:
        try:
            return await self._handle.remote(operation, argument)
        except DeploymentUnavailableError as error:
            raise Outage(
                f"The {self._name} pool's replicas die as they load, most often for lack of memory."
            ) from error
        except (Exception, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            await asyncio.sleep(_PAUSE_SECONDS)
            raise Death(f"a replica of the {self._name} pool died or froze") from error
