"""The prompt for a row. Training and prediction share it, so a model is asked as it was taught."""

from dataclasses import dataclass
from functools import cache

from ..kazakh.prompt import Instructions, kazakh_messages
from ..methods.prompts import render_prompt
from ..models.engines.interface import Message
from ..rules.errors import UsageError
from ..rules.levels import Level
from .evaluate.rows import Line, is_cyrillic

_ROLES = ("system", "user", "assistant")


@dataclass(frozen=True, slots=True)
class Prompting:
    target: Level | None = None
    instructions: Instructions | None = None
    """For Kazakh. None keeps a row's own `messages`, and otherwise instructs in Kazakh."""

    @classmethod
    def of(cls, target: str | None, instructions: Instructions | None) -> "Prompting":
        try:
            return cls(Level.parse(target) if target else None, instructions)
        except ValueError as error:
            raise UsageError(f"--target: {error}") from None

    def prompt(self, line: Line, text: str) -> tuple[Message, ...]:
        if (own := chat_of(line)[0]) and not (self.instructions and line.original):
            return own
        if self.instructions or is_cyrillic(text):
            return kazakh_messages(text, self.instructions or "kk")
        if (target := self.target_of(line)) is None:
            raise UsageError(
                f"{line.where} has no target_cefr; give --target for English, or --instructions for Kazakh"
            )
        return _system(target), Message("user", text)

    def target_of(self, line: Line) -> Level | None:
        own = line.level("target_cefr")
        return self.target if own is None else own


def chat_of(line: Line) -> tuple[tuple[Message, ...], str | None]:
    """A row's `messages` as a prompt, and the assistant's last turn if they end with one."""
    if not (listed := line.listed("messages")):
        return (), None
    turns = [
        Message(turn["role"], turn["content"])
        for turn in listed
        if isinstance(turn, dict) and turn.get("role") in _ROLES and isinstance(turn.get("content"), str)
    ]
    if len(turns) < len(listed):
        raise UsageError(
            f"{line.where}: each of `messages` needs a role ({', '.join(_ROLES)}) and text content"
        )
    answer = turns.pop().content if turns[-1].role == "assistant" else None
    if not turns or turns[-1].role != "user":
        raise UsageError(f"{line.where}: `messages` must end with a user's turn, or with the answer to one")
    return tuple(turns), answer


def source_of(line: Line) -> str | None:
    prompt = chat_of(line)[0]
    return line.original or (prompt[-1].content if prompt else None)


@cache
def _system(target: Level) -> Message:
    return Message("system", render_prompt({}, "tuned-system", {"target": target.name}))
