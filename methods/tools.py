"""What a method may call. In process these wrap the models; on Ray they wrap pools."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from ..models.engines.interface import Reply, Request
from ..rules.blocks import Check
from ..rules.levels import Rating
from ..rules.outcomes import Fault
from ..rules.tokens import Sentence
from ..rules.words import Vocabulary


class Role(StrEnum):
    """Which language model a call goes to."""

    WRITER = "writer"
    SECOND_WRITER = "second_writer"
    REFEREE = "referee"


@dataclass(frozen=True, slots=True)
class Tools:
    """Calls made at the same time, by one item or by many, are batched."""

    generate: Mapping[Role, Callable[[Request], Awaitable[Reply]]]
    level: Callable[[str], Awaitable[Rating]]
    meaning: Callable[[str, str], Awaitable[float]]
    """Of a source and its rewrite."""
    check: Callable[[str, str], Awaitable[Check]]
    """Of a source and its rewrite: the risk of the whole, and of each block."""
    vocabulary: Callable[[str], Awaitable[Vocabulary]]
    analyse: Callable[[str], Awaitable[tuple[Sentence, ...]]]
    parse: Callable[[str], Awaitable[tuple[Sentence, ...]]]
    """Like `analyse`, with dependency trees if the analyser can make them. It costs several times more."""
    guard: Callable[[str, str, tuple[str, ...]], Awaitable[Fault | None]]
    """Of a source, its rewrite and the terms to keep."""
