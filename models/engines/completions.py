"""What is sent to an OpenAI-compatible server, and what its answers mean."""

import re
from collections.abc import Set
from typing import Any

from .evidence import Failure
from .interface import Reply, Request

_MARKER = re.compile(
    r"<(?=[|｜]|/?(?:s|think|tool_call|tool_response|bos|eos|start_of_turn|end_of_turn|<SYS>)>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT)\])"
)
"""The first character of the chat markers of ChatML, Llama, DeepSeek, Gemma and Mistral."""
_JOINER = "\u2060"
"""An invisible character. Inside a marker, it stops the server from reading the marker as a token."""

TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
"""A server takes one of these two."""
EXTRAS = frozenset({"system", "temperature", "seed", "chat_template_kwargs"})
"""What a request can do without. `system` is the role."""
NO_REASONING = "reasoning_effort"
"""Sent only to a model that was seen to think, since others reject it."""


def request_body(request: Request, model: str, dialect: Set[str]) -> dict[str, Any]:
    messages = [
        {"role": message.role, "content": _MARKER.sub(rf"\g<0>{_JOINER}", message.content)}
        for message in request.messages
    ]
    if "system" not in dialect and len(messages) > 1 and messages[0]["role"] == "system":
        system = messages.pop(0)
        messages[0]["content"] = f"{system['content']}\n\n{messages[0]['content']}"
    fields = {
        **dict.fromkeys(TOKEN_LIMITS, request.max_tokens),
        "temperature": request.temperature,
        "seed": request.seed % 2**31,
        "chat_template_kwargs": {"enable_thinking": False},
        NO_REASONING: "none",
    }
    return {"model": model, "messages": messages} | {key: fields[key] for key in fields if key in dialect}


def read_reply(answer: Any) -> tuple[Reply, bool]:
    """The reply, and whether the model thought first."""
    try:
        choice, usage = answer["choices"][0], answer.get("usage") or {}
        message, ending = choice.get("message") or {}, str(choice.get("finish_reason"))
        text, thought = _text(message)
        counts = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
        (text or "").encode()  # a lone surrogate could not be stored
    except (LookupError, TypeError, AttributeError, ValueError):
        raise Failure("a reply that cannot be read") from None
    if ending.startswith("content_filter") or message.get("refusal"):
        raise Failure("its content filter stopped the reply", rejected=True)
    if ending in ("abort", "error"):
        raise Failure(f"a reply that ended with {ending}")
    # A model that spent tokens and said nothing has answered; asking again would only repeat that.
    if not (text or thought or ending == "length" or (text == "" and ending == "stop" and counts[1] > 0)):
        raise Failure("a reply with no content")
    return Reply(re.sub(rf"(?<=[<\[]){_JOINER}", "", text or ""), *counts, ending == "length"), thought


def _text(message: Any) -> tuple[str | None, bool]:
    text, thought = message.get("content"), bool(message.get("reasoning") or message.get("reasoning_content"))
    if isinstance(text, list):
        thought |= any(part["type"] == "thinking" for part in text)
        text = "".join(part["text"] for part in text if part["type"] == "text")
    if text and text.lstrip().startswith("<think>"):
        thoughts, _, text = text.lstrip().removeprefix("<think>").partition("</think>")
        thought |= bool(thoughts.strip())
    return text, thought
