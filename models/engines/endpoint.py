"""Any OpenAI-compatible server."""

import asyncio
import os
import random
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import openai

from ...rules.errors import Outage, UsageError
from .completions import NoAnswer, Refusal, read_refusal, read_reply, request_body
from .interface import PromptTooLong, Reply, Request
from .settings import EngineSettings

T = TypeVar("T")

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 30.0
_FIRST_CONTACT = 10.0
"""Seconds of patience at start-up, when silence most likely means a mistyped URL."""


async def start(settings: EngineSettings) -> "EndpointEngine":
    engine = EndpointEngine(settings)
    try:
        engine.model = settings.model or await engine.only_model()
    except BaseException:
        await engine.close()
        raise
    return engine


class EndpointEngine:
    model: str

    def __init__(self, settings: EngineSettings) -> None:
        self._settings = settings
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError("OPENAI_API_KEY holds characters that no key has. Set it again.")
        self._client = openai.AsyncOpenAI(
            base_url=settings.endpoint,
            api_key=self._key or "none",
            timeout=None,  # `_persist` times the whole call, which a trickle of bytes cannot extend
            max_retries=0,
            # The default transport scans its whole pool for each request, which is slow with hundreds.
            http_client=openai.DefaultAioHttpClient(),
        )
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._unsupported: set[str] = set()
        self._quiet_until = 0.0
        self._reached = False

    async def generate(self, request: Request) -> Reply:
        async with self._slots:
            return await self._persist(lambda: self._complete(request))

    async def check(self) -> None:
        """A server that is down is found by `generate`, which waits for it to come back."""

    async def close(self) -> None:
        await self._client.close()

    async def only_model(self) -> str:
        names = await self._persist(self._model_names)
        if len(names) == 1:
            return names[0]
        listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "") or "no models"
        raise UsageError(f"{self._settings.endpoint} lists {listed}. Name one with --model.")

    async def _model_names(self) -> list[str]:
        try:
            return sorted([model.id async for model in self._client.models.list()])
        except (openai.NotFoundError, AttributeError, TypeError):
            return []

    async def _complete(self, request: Request) -> Reply:
        while True:
            body = request_body(request, self.model, self._unsupported) | self._settings.options
            try:
                # The typed `chat.completions.create` spends more CPU on its types than on the request.
                answer = await self._client.post("/chat/completions", body=body, cast_to=object)
            except openai.APIStatusError as error:
                match read_refusal(error.status_code, str(error.body), body.keys() - self._settings.options):
                    case Refusal.TOO_LONG:
                        raise PromptTooLong(self._describe(error)) from None
                    case Refusal.FILTERED:
                        return Reply("", 0, 0)
                    case str(field):
                        self._unsupported.add(field)
                        continue
                raise
            return read_reply(answer)

    async def _persist(self, call: Callable[[], Awaitable[T]]) -> T:
        """Repeats a call through failures that may pass, until the patience runs out."""
        began, pause = time.monotonic(), _FIRST_PAUSE
        while True:
            await asyncio.sleep(self._quiet_until - time.monotonic())
            try:
                async with asyncio.timeout(self._settings.timeout):
                    result = await call()
            except openai.APIStatusError as error:
                self._reached = True
                self._stop_if_lasting(error)
                cause, asked = self._describe(error), retry_after(error.response.headers)
            except TimeoutError:
                self._reached = True
                cause, asked = f"no answer in {self._settings.timeout:g} s", 0.0
            except openai.APIConnectionError:
                cause, asked = "no connection", 0.0
            except (NoAnswer, ValueError):
                self._reached = True
                cause, asked = "a reply with no content", 0.0
            else:
                self._reached = True
                return result
            now = time.monotonic()
            patience = (
                self._settings.patience if self._reached else min(self._settings.patience, _FIRST_CONTACT)
            )
            left = began + patience - now
            if asked >= left:
                raise Outage(f"{self._settings.endpoint} is unavailable ({cause}). Check the server.")
            # Retry-After speaks for the whole server, so the other requests wait too.
            self._quiet_until = max(self._quiet_until, now + asked)
            await asyncio.sleep(min(asked + pause * random.uniform(0.5, 1), left))
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _stop_if_lasting(self, error: openai.APIStatusError) -> None:
        url, status = self._settings.endpoint, error.status_code
        if status in (401, 403):
            # Servers quote parts of a rejected key, so their words are left out.
            raise UsageError(
                f"{url} refused the credentials (HTTP {status}). Check OPENAI_API_KEY."
            ) from None
        if status == 402 or error.code == "insufficient_quota":
            raise Outage(f"{url} says that the account is out of credit. Add some.") from None
        if status < 500 and status not in (408, 409, 425, 429):
            model = getattr(self, "model", "a list of models")
            refusal = f"{url} refused a request for {model} ({self._describe(error)})"
            raise UsageError(f"{refusal}. Check --model and --endpoint.") from None

    def _describe(self, error: openai.APIStatusError) -> str:
        body: Any = error.body
        said = str(body.get("message", body) if isinstance(body, dict) else body or "")
        if self._key:
            said = said.replace(self._key, "***")
        return f"HTTP {error.status_code}: {re.sub(r'[^ -~]+', ' ', said)[:200]}".rstrip(": ")


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a server asks for, as a number or a date; 0 if it does not say."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return 0.0
