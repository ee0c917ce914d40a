"""A model's chat template and tokenizer, read without importing transformers, which takes seconds."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

from jinja2.ext import Extension
from jinja2.nodes import Node
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from ...rules.errors import UsageError
from .interface import Message, PromptTooLong, Reply, Request

_ESCAPE = "\ud800"
"""A lone surrogate, which valid text never holds. Put around a marker's number, it stands for that marker."""


@dataclass(frozen=True, slots=True)
class Prompt:
    tokens: list[int]
    shared: int
    """How many leading tokens belong to the request's shared messages."""
    opening: str = ""


class ChatFormat:
    def __init__(self, folder: Path, context: int) -> None:
        for needed in ("config.json", "tokenizer.json"):
            if not (folder / needed).is_file():
                raise ValueError(f"it has no {needed}")
        model, config = _read(folder / "config.json"), _read(folder / "tokenizer_config.json")
        model = model.get("text_config") or model
        self.context: int = min(context, model.get("max_position_embeddings") or context)
        self.window: int | None = (
            model.get("sliding_window") if model.get("use_sliding_window", True) else None
        )
        """How far back the model attends, if not to the start."""
        self._template = _environment().from_string(_template_source(folder, config))
        self._named = {
            name: token["content"] if isinstance(token, dict) else token
            for name, token in config.items()
            if name.endswith("_token") and isinstance(token, str | dict)
        }
        described: dict[str, Any] = _read(folder / "tokenizer.json") | {"padding": None, "truncation": None}
        self._tokenizer = Tokenizer.from_str(json.dumps(described))
        self._plain = Tokenizer.from_str(json.dumps(described | {"added_tokens": []}))
        added = [token["content"] for token in described["added_tokens"] if token["content"].strip()]
        self._markers = sorted(added, key=len, reverse=True)
        self._marker = re.compile("|".join(map(re.escape, self._markers)) or "(?!)")
        self._shared_tokens = lru_cache(64)(lambda messages: self.tokens(messages, open_reply=False))

        ends: Any = _read(folder / "generation_config.json").get("eos_token_id")
        named_end = self._tokenizer.token_to_id(self._named.get("eos_token", ""))
        every_end = {named_end, *ends} if isinstance(ends, list) else {named_end, ends}
        self.end_tokens: list[int] = sorted(end for end in every_end if end is not None)

    def prompt(self, request: Request) -> Prompt:
        tokens = (
            self.tokens(request.messages) + self._plain.encode(request.opening, add_special_tokens=False).ids
        )
        if len(tokens) + request.max_tokens > self.context:
            raise PromptTooLong(
                f"{len(tokens)} + {request.max_tokens} tokens exceed a context of {self.context}"
            )
        # A template may write a turn differently when it is the last, so only what matches is shared.
        alone = self._shared_tokens(request.messages[: request.shared]) if request.shared else []
        pairs = list(zip(alone, tokens[:-1], strict=False))
        shared = next((i for i, (a, b) in enumerate(pairs) if a != b), len(pairs))
        return Prompt(tokens, shared, request.opening)

    def tokens(self, messages: Sequence[Message], open_reply: bool = True) -> list[int]:
        """The template's markers become special tokens; markers inside a message stay plain text."""
        text = self._template.render(
            messages=[{"role": each.role, "content": self._escape(each.content)} for each in messages],
            add_generation_prompt=open_reply,
            enable_thinking=False,
            **self._named,
        )
        tokens: list[int] = []
        for place, piece in enumerate(text.split(_ESCAPE)):
            tokenizer, piece = (
                (self._plain, self._markers[int(piece)]) if place % 2 else (self._tokenizer, piece)
            )
            tokens += tokenizer.encode(piece, add_special_tokens=False).ids
        return tokens

    def reply(self, prompt: Prompt, tokens: Sequence[int]) -> Reply:
        """`tokens` are all that the model wrote, with its end token if it got that far."""
        ended = bool(tokens) and tokens[-1] in self.end_tokens
        text = self._tokenizer.decode(list(tokens[:-1] if ended else tokens))
        return Reply(prompt.opening + text, len(prompt.tokens), len(tokens), cut_off=not ended)

    def _escape(self, content: str) -> str:
        valid = content.encode(errors="replace").decode()
        return self._marker.sub(lambda found: f"{_ESCAPE}{self._markers.index(found[0])}{_ESCAPE}", valid)


def _read(file: Path) -> dict[str, Any]:
    return dict(json.loads(file.read_bytes())) if file.is_file() else {}


def _template_source(folder: Path, config: dict[str, Any]) -> str:
    if (file := folder / "chat_template.jinja").is_file():
        return file.read_text(encoding="utf-8")
    source = config.get("chat_template") or _read(folder / "chat_template.json").get("chat_template")
    if isinstance(source, list):
        source = {each["name"]: each["template"] for each in source}.get("default")
    if not source:
        raise ValueError("it has no chat template, so it is not an instruction-tuned model")
    return str(source)


def _environment() -> ImmutableSandboxedEnvironment:
    """What transformers offers to a chat template."""

    def refuse(message: str) -> NoReturn:
        raise UsageError(f"The model's chat template refuses the prompt: {message}. Choose another --model.")

    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols", _Generation]
    )
    environment.globals.update(
        raise_exception=refuse, strftime_now=lambda form: datetime.now().strftime(form)
    )
    return environment


class _Generation(Extension):
    """The tag that marks an assistant's words for training. It changes no text."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)
