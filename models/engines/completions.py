"""What is sent to an OpenAI-compatible server, and what its answers mean."""

import re
from collections.abc import Set
from enum import Enum, auto
from typing import Any

from .interface import Reply, Request

_MARKER = re.compile(
    r"<(?=[|｜]|/?(?:s|think|tool_call|tool_response|bos|eos|start_of_turn|end_of_turn|<SYS>)>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT)\])"
)
"""The first character of the chat markers of ChatML, Llama, DeepSeek, Gemma and Mistral."""
_JOINER = "\u2060"
"""An invisible character. Inside a marker, it stops the server from reading the marker as a token."""

_NEGOTIABLE = ("chat_template_kwargs", "max_tokens", "seed")
"""Fields that some servers reject by name, and that a request can do without or spell another way."""

# The API has no common code for these two, so the servers' own words are all there is to go by.
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|max(imum)?[ _]model[ _]len|(prompt|input) is too long"
    r"|too many (input )?tokens|exceeds the maximum number of tokens|`inputs` tokens",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"content[ _](filter|policy|management)|invalid_prompt|data_inspection_failed|moderation", re.IGNORECASE
)


class Refusal(Enum):
    TOO_LONG = auto()
    FILTERED = auto()


class NoAnswer(Exception):
    """The server said 200 and sent no reply."""


def request_body(request: Request, model: str, unsupported: Set[str]) -> dict[str, Any]:
    body = {
        "model": model,
        "messages": [
            {"role": message.role, "content": _MARKER.sub(rf"\g<0>{_JOINER}", message.content)}
            for message in request.messages
        ],
        "max_completion_tokens" if "max_tokens" in unsupported else "max_tokens": request.max_tokens,
        "temperature": request.temperature,
        "seed": request.seed % 2**31,
        "chat_template_kwargs": {"enable_thinking": False},
    }
    return {field: value for field, value in body.items() if field not in unsupported}


def read_reply(answer: Any) -> Reply:
    try:
        choice, usage = answer["choices"][0], answer.get("usage") or {}
        message, ending = choice.get("message") or {}, choice.get("finish_reason")
        text = message.get("content")
        counts = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
    except (LookupError, TypeError, AttributeError):
        raise NoAnswer from None
    if ending == "content_filter" or message.get("refusal"):
        return Reply("", *counts)
    # A model that spent tokens and said nothing has answered; asking again would only repeat that.
    if not text and (ending == "length" or (text == "" and ending == "stop" and counts[1] > 0)):
        return Reply("", *counts, cut_off=ending == "length")
    if not text or not isinstance(text, str):
        raise NoAnswer
    return Reply(re.sub(rf"(?<=[<\[]){_JOINER}", "", text), *counts, cut_off=ending == "length")


def read_refusal(status: int, said: str, sent: Set[str]) -> Refusal | str | None:
    """Why this one request was refused, or the field to leave out; None if the cause is not the request's."""
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(said)):
        return Refusal.TOO_LONG
    if status in (400, 403, 422) and _FILTERED.search(said):
        return Refusal.FILTERED
    if status in (400, 422):
        return next((field for field in _NEGOTIABLE if field in sent and field in said), None)
    return None
