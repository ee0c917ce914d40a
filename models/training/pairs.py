"""What a writer learns from."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ...rules.errors import UsageError
from ..engines.interface import Message

Encoded = TypeVar("Encoded")


@dataclass(frozen=True, slots=True)
class Pair:
    original: str
    answer: str
    prompt: tuple[Message, ...] = ()
    """What a language model is sent. The LSTM reads `original` alone."""


@dataclass(frozen=True, slots=True)
class Pairs:
    training: Sequence[Pair]
    held_out: Sequence[Pair]

    def fingerprint(self) -> str:
        digest = hashlib.sha256(str(len(self.training)).encode())
        for pair in (*self.training, *self.held_out):
            digest.update(repr(pair).encode())
        return digest.hexdigest()[:16]

    def encoded(
        self, encode: Callable[[Pair], Encoded | None], say: Callable[[str], None]
    ) -> tuple[list[Encoded], list[Encoded]]:
        """Pairs for which `encode` gives None are too long. Cut short, they would teach stopping early."""
        training, held_out = (
            [each for each in map(encode, pairs) if each is not None]
            for pairs in (self.training, self.held_out)
        )
        if not training or not held_out:
            raise UsageError(
                f"every {'held-out' if training else 'training'} pair is longer than --max-length"
            )
        if long := len(self.training) + len(self.held_out) - len(training) - len(held_out):
            say(f"Left out {long:,} pairs that are longer than --max-length.")
        say(f"Training on {len(training):,} pairs, with {len(held_out):,} held out.")
        return training, held_out
