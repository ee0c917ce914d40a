"""A block as the network reads it: both sides' tokens, each marked by where the other text has its word."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from tokenizers import Tokenizer

from ...rules.blocks import Block
from ...rules.guards.passage import CACHED_PASSAGES, stem
from ...rules.lexicon import FUNCTION_WORDS, fold

LONGEST = 1024
"""In tokens. An item of 250 words and its rewrite fit as one block."""

_WORD = re.compile(r"[^\W_]{1,40}")


class Match(IntEnum):
    """Where the other text has a word. This is all that a block knows of its neighbours."""

    NOT_A_WORD = 0
    SAME_FORM = 1
    SAME_STEM = 2
    OTHER_BLOCK = 3
    NOWHERE = 4


MARKS = 2 * len(Match)


@dataclass(frozen=True, slots=True)
class Tokens:
    ids: tuple[int, ...]
    marks: tuple[int, ...]
    """A `Match` for a token of the source, and `len(Match)` more for one of the rewrite."""
    spans: tuple[tuple[int, int], ...]
    """Each token's characters in its own side of the block."""
    joint: int
    """Where the separator stands."""

    @property
    def source(self) -> slice:
        return slice(1, self.joint)

    @property
    def rewrite(self) -> slice:
        return slice(self.joint + 1, -1)


def tokenise(tokenizer: Tokenizer, block: Block, source: str, rewrite: str) -> Tokens:
    encoded = tokenizer.encode(block.source, block.rewrite)
    sides = _matches(block.source, block.rewrite, rewrite), _matches(block.rewrite, block.source, source)
    marks = tuple(
        Match.NOT_A_WORD if side is None else side * len(Match) + sides[side].get(end - 1, Match.NOT_A_WORD)
        for side, (_, end) in zip(encoded.sequence_ids, encoded.offsets, strict=True)
    )
    return Tokens(tuple(encoded.ids), marks, tuple(encoded.offsets), 1 + encoded.sequence_ids.count(0))


def _matches(text: str, other_side: str, other_text: str) -> dict[int, Match]:
    """By character."""
    (forms, stems), (_, elsewhere) = _words(other_side), _words(other_text)

    def match(form: str) -> Match:
        if form in forms:
            return Match.SAME_FORM
        if stem(form) in stems:
            return Match.SAME_STEM
        return Match.OTHER_BLOCK if stem(form) in elsewhere and form not in FUNCTION_WORDS else Match.NOWHERE

    found = ((word.span(), match(fold(word[0]))) for word in _WORD.finditer(text))
    return {at: matched for span, matched in found for at in range(*span)}


@lru_cache(CACHED_PASSAGES)
def _words(text: str) -> tuple[frozenset[str], frozenset[str]]:
    forms = frozenset(map(fold, _WORD.findall(text)))
    return forms, frozenset(map(stem, forms))
