"""The engine as its callers see it.

Decoding runs in a child process. CTranslate2 cannot be interrupted while it reads a batch's prompts, but a
process can be ended at once; and its callback for each token does not queue for this process's GIL.
"""

import asyncio
import itertools
import os
from pathlib import Path

from ....rules.errors import Outage
from ...hub import loading, locate
from ..background import in_background
from ..chat import ChatFormat
from ..interface import Reply, Request
from ..settings import EngineSettings
from .cache import converted
from .child import Child

# Every step copies the keys and values into a larger buffer. By default glibc maps each one afresh, and page
# faults take up to two thirds of the time. One heap that is never trimmed, in huge pages, reuses them.
_ONE_HEAP = {
    "GLIBC_TUNABLES": ":".join(
        f"glibc.malloc.{each}"
        for each in ("arena_max=1", "mmap_max=0", f"trim_threshold={2**34}", "hugetlb=1")
    ),
    "CT2_CPU_ALLOCATOR_CACHE_MB": "0",
}


async def start(settings: EngineSettings) -> "CTranslate2Engine":
    name, threads = str(settings.model), settings.threads or available_cores()
    files = await in_background(lambda: locate(name, "--model", settings.revision))
    with loading(name, "--model"):
        chat = await in_background(lambda: ChatFormat(files.folder, settings.context))
        folder = await converted(name, files, threads)
        return CTranslate2Engine(chat, await _start_decoder(folder, threads, chat.end_tokens))


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


async def _start_decoder(folder: Path, threads: int, end_tokens: list[int]) -> Child:
    decoder = await Child.start("decoder", _ONE_HEAP, folder, threads, *end_tokens)
    try:
        if await decoder.receive() is None:
            raise RuntimeError(f"{await decoder.last_words()} (remove {folder} to convert it again)")
    except BaseException:
        await decoder.close()
        raise
    return decoder


class CTranslate2Engine:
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
