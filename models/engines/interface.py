"""What every language-model engine takes and gives."""

from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float = 0.0
    seed: int = 0
    shared: int = 0
    """How many leading messages recur across requests, and so are worth caching."""
    opening: str = ""
    """How the reply begins. An endpoint cannot be made to begin so, and writes the whole reply itself."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    prompt_tokens: int
    completion_tokens: int
    cut_off: bool = False
    """The reply ran into its token limit."""


class Refused(Exception):
    """The engine answers other requests, and will not answer this one."""


class PromptTooLong(Refused):
    """The prompt and `max_tokens` together overflow the model's context."""


class Engine(Protocol):
    async def generate(self, request: Request) -> Reply:
        """Raises Refused for this request alone, and Outage or UsageError for the run."""

    async def check(self) -> None:
        """Raises Outage if the engine has died."""

    async def close(self) -> None: ...
