"""A real OpenAI-compatible HTTP server on loopback whose replies a test scripts.

endpoint.reply = lambda body: "Text."  # or HttpError(429, {"Retry-After": "1"}), or a whole JSON answer
with Endpoint() as endpoint: ...  # outside pytest
"""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class HttpError:
    status: int
    headers: dict = field(default_factory=dict)
    message: str = "scripted failure"
    code: str | None = None


def completion(text, finish_reason="stop", **usage):
    """A whole answer, for a test that needs more than the text."""
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return {"object": "chat.completion", "choices": [choice], **({"usage": usage} if usage else {})}


ROW_FAULTS = {
    "400": HttpError(400, message="E1047: input not allowed."),
    "500": HttpError(500),
    "null content": completion(None),
    "filter": completion(None, "content_filter: PROHIBITED_CONTENT"),
    "lone surrogate": completion("Half an emoji: \ud83d"),
    "request error": completion("Half a", "error"),
}
"""Ways in which a server fails one row every time."""


class RateLimit:
    """So many requests a period, from a `bucket` that refills all the time or in each fixed `window`."""

    def __init__(self, kind, requests, period, now=time.monotonic):
        self._kind, self._requests, self._period, self._now = kind, requests, period, now
        self._left, self._filled, self._lock = requests, now(), threading.Lock()

    def wait(self):
        """0 if a request may go now, which is then counted."""
        with self._lock:
            step = self._period / self._requests if self._kind == "bucket" else self._period
            steps = (self._now() - self._filled) // step
            self._filled += steps * step
            self._left = min(self._requests, self._left + round(steps * step / self._period * self._requests))
            if not self._left:
                return self._filled + step - self._now()
            self._left -= 1
            return 0


class Endpoint(ThreadingHTTPServer):
    """Counts a word as a token. `reply` runs on the request's own thread, so it may sleep."""

    request_queue_size = 1024

    def __init__(self, reply=lambda body: body["messages"][-1]["content"], port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply = reply
        self.requests = []
        self.models = ["scripted"]
        self.key = None
        """If set, any other key gets 401."""
        self.down = None
        """If set, the answer to every request."""
        self.closed = False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed = True
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        models = [{"id": name, "object": "model"} for name in self.server.models]
        self._send(self._refusal("/v1/models") or {"object": "list", "data": models})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.closed:
            self.close_connection = True
            return
        self.server.requests.append(body)
        answer = self._refusal("/v1/chat/completions") or self.server.reply(body)
        if answer is None or isinstance(answer, str):
            asked = sum(len(message["content"].split()) for message in body["messages"])
            answer = completion(answer, prompt_tokens=asked, completion_tokens=len((answer or "").split()))
        self._send(answer)

    def _refusal(self, path):
        if self.server.down:
            return self.server.down
        given = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.server.key not in (None, given):
            return HttpError(401, message=f"Incorrect API key provided: {given}")
        return None if self.path == path else HttpError(404, message=f"Not Found: {self.path}")

    def _send(self, answer):
        status, headers = 200, {}
        if isinstance(answer, HttpError):
            status, headers = answer.status, answer.headers or {}
            answer = {"error": {"message": answer.message, "code": answer.code}}
        content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def handle(self):
        with suppress(ConnectionError, json.JSONDecodeError):  # the client gave up or was killed
            super().handle()

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server
