"""What a runner's calls have cost, and where its items are waiting."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..models.engines.interface import Reply
from .first_items import Causes
from .workers import Call


@dataclass(frozen=True, slots=True)
class Reading:
    rows: Mapping[str, int]
    """Done so far in each shard that is open."""
    load: Counter[str]
    """Requests or texts in flight in each pool."""
    answers: int
    tokens: int
    causes: Causes = field(default_factory=Causes)
    """These three are since the last reading."""


class Meter:
    def __init__(self, pools: Mapping[str, Call]) -> None:
        self.pools: dict[str, Call] = {name: partial(self._call, name, call) for name, call in pools.items()}
        self.tokens = 0
        self._load: Counter[str] = Counter()
        self._answers = self._tokens_read = 0

    def read(self, rows: Mapping[str, int]) -> Reading:
        reading = Reading(rows, +self._load, self._answers, self.tokens - self._tokens_read)
        self._answers, self._tokens_read = 0, self.tokens
        return reading

    async def _call(self, name: str, call: Call, operation: str, argument: Any) -> Any:
        weight = len(argument) if isinstance(argument, list) else 1
        self._load[name] += weight
        try:
            answer = await call(operation, argument)
        finally:
            self._load[name] -= weight
        self._answers += 1
        if isinstance(answer, Reply):
            self.tokens += answer.prompt_tokens + answer.completion_tokens
        return answer
