"""The engine as its callers see it.

Decoding runs in a child process. That can be ended at once, and its attention steps do not queue for this
process's GIL.
"""

import asyncio
import itertools
import os
from pathlib import Path

import psutil

from ....rules.errors import Outage
from ...hub import loading, locate
from ..background import in_background
from ..chat import ChatFormat
from ..interface import Reply, Request
from ..settings import EngineSettings
from .cache import converted
from .child import Child

# The attention has threads of its own, one for each group of heads.
_ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}


async def start(settings: EngineSettings) -> "OnnxEngine":
    name, threads = str(settings.model), settings.threads or available_cores()
    files = await in_background(lambda: locate(name, "--model", settings.revision))
    with loading(name, "--model"):
        chat = await in_background(lambda: ChatFormat(files.folder, settings.context))
        chat.context = min(chat.context, chat.window or chat.context)
        folder = await converted(name, files)
        return OnnxEngine(chat, await _start_decoder(folder, threads, chat.end_tokens))


def available_cores() -> int:
    """Hyperthreads share one core's multipliers, so they add nothing."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)


async def _start_decoder(folder: Path, threads: int, end_tokens: list[int]) -> Child:
    decoder = await Child.start("decoder", _ONE_BLAS_THREAD, folder, threads, *end_tokens)
    try:
        if await decoder.receive() is None:
            raise RuntimeError(f"{await decoder.last_words()} (remove {folder} to convert it again)")
    except BaseException:
        await decoder.close()
        raise
    return decoder


class OnnxEngine:
    def __init__(self, chat: ChatFormat, decoder: Child) -> None:
        self._chat, self._decoder = chat, decoder
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[list[int]]] = {}
        self._death: str | None = None
        self._listener = asyncio.create_task(self._listen())

    async def generate(self, request: Request) -> Reply:
        await self.check()
        prompt, number = self._chat.prompt(request), next(self._numbers)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        self._decoder.send(
            {
                "number": number,
                "prefix": prompt.tokens[: prompt.shared],
                "tokens": prompt.tokens[prompt.shared :],
                "max_tokens": request.max_tokens,
                "temperature": request.temperature,
                "seed": request.seed,
            }
        )
        try:
            return self._chat.reply(prompt, await self._waiting[number])
        except asyncio.CancelledError:
            self._decoder.send({"cancel": number})
            raise
        finally:
            del self._waiting[number]

    async def check(self) -> None:
        if self._death:
            raise Outage(self._death)

    async def close(self) -> None:
        self._listener.cancel()
        await asyncio.wait([self._listener])
        self._die("it was closed")
        await self._decoder.close()

    async def _listen(self) -> None:
        while message := await self._decoder.receive():
            number, tokens = message
            if (future := self._waiting.get(number)) and not future.done():
                future.set_result(tokens)
        self._die(await self._decoder.last_words())

    def _die(self, cause: str) -> None:
        self._death = self._death or f"The language model stopped: {cause}."
        for future in self._waiting.values():
            if not future.done():
                future.set_exception(Outage(self._death))
