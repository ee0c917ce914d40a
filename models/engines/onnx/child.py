"""Child processes that speak JSON lines and never outlive their parent."""

import asyncio
import json
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NoReturn, Self


class Child:
    """The parent's end."""

    def __init__(self, process: asyncio.subprocess.Process, errors: IO[bytes]) -> None:
        self._process, self._errors = process, errors

    @classmethod
    async def start(cls, module: str, environment: dict[str, str], *arguments: object) -> Self:
        errors = tempfile.TemporaryFile()  # noqa: SIM115
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.{module}", *map(str, arguments)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=errors,
            env={**os.environ, **environment},
            limit=2**24,
            process_group=0,  # Ctrl-C is for the parent, which then closes its children
        )
        return cls(process, errors)

    def send(self, message: object) -> None:
        if self._process.stdin and not self._process.stdin.is_closing():
            self._process.stdin.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Any:
        """The next message, or None once the child has ended."""
        line = await self._process.stdout.readline() if self._process.stdout else b""
        return json.loads(line) if line.endswith(b"\n") else None

    async def last_words(self) -> str:
        """Why it ended."""
        if (status := await self._process.wait()) < 0:
            return f"killed by signal {-status}" + (", perhaps for lack of memory" if status == -9 else "")
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace").strip().rpartition("\n")[2] or f"status {status}"

    async def close(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.communicate()
        self._errors.close()


class Parent:
    """The child's end. The child exits when the pipe closes, however the parent died."""

    def __init__(self, handle: Callable[[Any], None] = lambda message: None) -> None:
        # Whatever a library prints must not mix with the messages.
        self._pipe = os.dup(1)
        os.dup2(2, 1)
        self._lock = threading.Lock()
        threading.excepthook = lambda failure: fail(failure.exc_value)
        threading.Thread(target=self._listen, args=(handle,), daemon=True).start()

    def send(self, message: object) -> None:
        with self._lock, open(self._pipe, "w", closefd=False) as pipe:
            print(json.dumps(message), file=pipe)

    def _listen(self, handle: Callable[[Any], None]) -> None:
        with open(0, "rb") as pipe:
            for line in pipe:
                handle(json.loads(line))
        os._exit(0)


def fail(error: BaseException | None) -> NoReturn:
    """Ends the child at once, leaving the cause as its last words."""
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    print(f"\n{cause[:300]}", file=sys.stderr, flush=True)
    os._exit(1)
