"""The places where a rewrite differs from its source, word by word."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from ..guards.passage import stem
from ..lexicon import FUNCTION_WORDS, fold
from ..tokens import Token


@dataclass(frozen=True, slots=True)
class Change:
    at: int
    """The position of `old` among the source's tokens."""
    old: Sequence[Token]
    new_at: int
    new: Sequence[Token]

    @property
    def lost(self) -> list[Token]:
        return content_beyond(self.old, self.new)

    @property
    def gained(self) -> list[Token]:
        return content_beyond(self.new, self.old)


def changes(source: Sequence[Token], rewrite: Sequence[Token]) -> list[Change]:
    """Changes that only one token parts are one change, since they seldom work apart."""
    matcher = SequenceMatcher(None, words_of(source), words_of(rewrite), autojunk=False)
    spans: list[tuple[int, int, int, int]] = []
    for kind, first, stop, new_first, new_stop in matcher.get_opcodes():
        if kind == "equal":
            continue
        if spans and first - spans[-1][1] <= 1:
            first, _, new_first, _ = spans.pop()
        spans.append((first, stop, new_first, new_stop))
    return [
        Change(first, source[first:stop], new, rewrite[new:new_stop]) for first, stop, new, new_stop in spans
    ]


def words_of(tokens: Sequence[Token]) -> list[str]:
    return [fold(token.text) for token in tokens]


def content_beyond(tokens: Sequence[Token], others: Sequence[Token]) -> list[Token]:
    """The content words of `tokens` that `others` has in no form."""
    stems = set(map(stem, words_of(others)))
    return [
        token
        for token, word in zip(tokens, words_of(tokens), strict=True)
        if token.is_word and (token.is_name or word not in FUNCTION_WORDS) and stem(word) not in stems
    ]
