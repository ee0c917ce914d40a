"""Any OpenAI-compatible server."""

import asyncio
import os
import re
import time
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import openai

from ...rules.errors import Outage, UsageError
from .completions import NO_REASONING, read_reply, request_body
from .dialect import Dialect, Fields
from .evidence import PROBE, Evidence, Failure
from .interface import PromptTooLong, Refused, Reply, Request
from .settings import EngineSettings
from .throttle import Throttle

_FIRST_CONTACT = 10.0
"""Seconds of patience at start-up, when silence most likely means a mistyped URL."""
_PREFLIGHT_SECONDS = 5
"""The first request goes alone, to show what the server accepts. The others wait for it this long."""
_CHARACTERS_PER_TOKEN = 4
# This only names the reason for a request that the evidence has already put at fault.
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|max(imum)?[ _]model[ _]len"
    r"|(prompt|input|request) (is )?too (long|large)"
    r"|too many (input )?tokens|exceeds the maximum number of tokens|`inputs` tokens",
    re.IGNORECASE,
)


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
        self._settings, self._url = settings, settings.shown_endpoint
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError("OPENAI_API_KEY holds characters that no key has. Set it again.")
        self._client = openai.AsyncOpenAI(
            base_url=settings.endpoint,
            api_key=self._key or "none",
            timeout=None,  # `_answer` times the whole call, which a trickle of bytes cannot extend
            max_retries=0,
            # The default transport scans its whole pool for each request, which is slow with hundreds.
            http_client=openai.DefaultAioHttpClient(),
        )
        self._throttle = Throttle(settings)
        self._dialect = Dialect(self._probe)
        self._evidence = Evidence(self._url, self._complete, settings.patience)
        self._first_tried: float | None = None
        self._reached = self._begun = self._has_written = False
        self._accepted: set[tuple[Fields, tuple[str, float]]] = set()
        self._proven = asyncio.Event()

    async def generate(self, request: Request) -> Reply:
        begun, self._begun = self._begun, True
        if begun and not self._proven.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(_PREFLIGHT_SECONDS):
                    await self._proven.wait()
            self._proven.set()
        return await self._evidence.generate(request)

    async def check(self) -> None:
        """A server that is down is found by `generate`, which waits for it to come back."""

    async def close(self) -> None:
        await self._client.close()

    async def only_model(self) -> str:
        # A listing is waited for like any request, and travels as a reply of one name a line.
        listing = await Evidence(self._url, self._list_models, self._settings.patience).generate(PROBE)
        if len(names := listing.text.splitlines()) == 1:
            return names[0]
        listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "") or "no models"
        raise UsageError(f"{self._url} lists {listed}. Name one with --model.")

    async def _list_models(self, _: Request) -> Reply:
        try:
            listing = await self._answer(self._client.get("/models", cast_to=object))
            return Reply("\n".join(sorted(model["id"] for model in listing["data"])), 0, 0)
        except (LookupError, TypeError):
            return Reply("", 0, 0)
        except Failure as failure:
            if failure.rejected:
                raise self._refusal(failure.cause) from None
            raise Failure(failure.cause) from None

    async def _complete(self, request: Request) -> Reply:
        fields, shape = self._dialect.fields, (request.messages[0].role, request.temperature)
        try:
            reply, thought = await self._send(request, fields)
        except Failure as failure:
            if not failure.rejected or (fields, shape) in self._accepted:
                raise
            if isinstance(probed := await self._dialect.settle(), Failure) and not self._has_written:
                raise self._refusal(probed.cause) from None
            if fields == self._dialect.fields:
                raise
            return await self._complete(request)
        self._accepted.add((fields, shape))
        self._has_written |= bool(reply.text)
        if thought:
            probed = await self._dialect.settle(NO_REASONING)
            if not reply.text and fields != self._dialect.fields:
                return await self._complete(request)
            if not (self._has_written or (isinstance(probed, Reply) and probed.text)):
                raise UsageError(
                    f"{self.model} spends its reply on thinking, and {self._url} will not switch that off. "
                    "Choose another --model, or give it room with `engine: {options: {max_tokens: 4000}}`."
                )
        self._proven.set()
        return reply

    async def _probe(self, fields: Fields) -> Reply:
        return (await self._send(PROBE, fields))[0]

    async def _send(self, request: Request, fields: Fields) -> tuple[Reply, bool]:
        body = request_body(request, self.model, fields) | self._settings.options
        guess = request.max_tokens + sum(len(m.content) for m in request.messages) // _CHARACTERS_PER_TOKEN
        async with self._throttle.turn(guess) as turn:
            try:
                # The typed `chat.completions.create` spends more CPU on its types than on the request.
                posted = self._client.post("/chat/completions", body=body, cast_to=object)
                reply, thought = read_reply(await self._answer(posted))
            except Failure as failure:
                failure.ease = partial(self._throttle.slower if failure.busy else self._throttle.fewer, turn)
                raise
        self._throttle.answered(turn, (reply.prompt_tokens + reply.completion_tokens or guess) - guess)
        return reply, thought

    async def _answer(self, call: Awaitable[Any]) -> Any:
        self._first_tried = self._first_tried or time.monotonic()
        try:
            async with asyncio.timeout(self._settings.timeout):
                answer = await call
        except openai.APIConnectionError:
            if not self._reached and time.monotonic() - self._first_tried > _FIRST_CONTACT:
                self._first_tried = None
                raise Outage(f"{self._url} is unavailable (no connection). Check the server.") from None
            raise Failure("no connection") from None
        except openai.APIStatusError as error:
            self._reached = True
            raise self._failure(error.status_code, error.body, retry_after(error.response.headers)) from None
        except TimeoutError:
            raise Failure(f"no answer in {self._settings.timeout:g} s") from None
        except ValueError:
            raise Failure("a reply that cannot be read") from None
        self._reached = True
        if isinstance(answer, dict) and (said := answer.get("error")):
            # A gateway that has already sent 200 gives the true status as the error's code.
            code = said.get("code") if isinstance(said, dict) else None
            raise self._failure(code if isinstance(code, int) and 400 <= code < 600 else 200, said, 0)
        return answer

    def _failure(self, status: int, body: Any, wait: float) -> Exception:
        error = body if isinstance(body, dict) else {"message": body or ""}
        # Servers quote parts of a rejected key, so their words are left out.
        said = "Check OPENAI_API_KEY" if status in (401, 403) else self._safe(error.get("message", body))
        cause = f"HTTP {status}: {said}".rstrip(": ")
        if status == 401:
            return UsageError(f"{self._url} refused the credentials ({cause}).")
        if status == 404:
            return self._refusal(cause)
        if status == 402 or error.get("code") == "insufficient_quota":
            return Outage(f"{self._url} says that the account is out of credit. Add some.")
        if wait >= self._settings.patience:
            return Outage(f"{self._url} is unavailable for {wait:,.0f} s ({cause}).")
        self._throttle.hold(wait)  # Retry-After speaks for the whole server
        return Failure(
            cause,
            rejected=400 <= status < 500 and status not in (408, 409, 425, 429),
            busy=status == 429,
            verdict=PromptTooLong if status == 413 or _TOO_LONG.search(str(body)) else Refused,
        )

    def _refusal(self, cause: str) -> UsageError:
        if not hasattr(self, "model"):
            return UsageError(f"{self._url} lists no models ({cause}). Check --endpoint, or give --model.")
        return UsageError(
            f"{self._url} refused a request for {self.model} ({cause}). Check --model and --endpoint."
        )

    def _safe(self, said: object) -> str:
        text, path = str(said), urlsplit(str(self._settings.endpoint)).path.removesuffix("/v1")
        for secret in filter(None, (self._key, path)):
            text = text.replace(secret, "***")
        return re.sub(r"[^ -~]+", " ", text)[:300]


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a server asks for, as a number or a date; 0 if it does not say."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return 0.0
