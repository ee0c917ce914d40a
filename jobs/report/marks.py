"""A source and its rewrite as runs of text, marked where they differ."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

# Longer than an item of the default size. It bounds the page.
_MOST_CHARACTERS = 2000
_TOKEN = re.compile(r"\w+(?:['’-]\w+|[.,]\d+)*|[^\w\s]")


class Span(NamedTuple):
    text: str
    marks: str
    """Any of `changed`, `hard` and `fact`, or `cut` for the note that ends an excerpt."""


def marked(
    source: str, rewrite: str | None, hard_words: Iterable[str], facts: Iterable[str]
) -> tuple[list[Span], list[Span]]:
    texts = source, rewrite or ""
    old, new = (list(_TOKEN.finditer(text[:_MOST_CHARACTERS])) for text in texts)
    before, after = ([token[0].lower() for token in side] for side in (old, new))
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    blocks = matcher.get_matching_blocks() if rewrite else [(0, 0, len(old))]
    notable = {word.lower(): "hard" for word in hard_words}
    notable |= {word.lower(): "fact" for fact in facts for word in _TOKEN.findall(fact)}
    return (
        _spans(texts[0], old, {at + step for at, _, size in blocks for step in range(size)}, notable),
        _spans(texts[1], new, {at + step for _, at, size in blocks for step in range(size)}, notable),
    )


def _spans(text: str, tokens: list[re.Match[str]], same: set[int], notable: dict[str, str]) -> list[Span]:
    pieces, read = [], 0
    for at, token in enumerate(tokens):
        changed = "" if at in same else "changed"
        pieces.append(Span(text[read : token.start()], changed if at and at - 1 not in same else ""))
        pieces.append(Span(token[0], f"{changed} {notable.get(token[0].lower(), '')}".strip()))
        read = token.end()
    runs = groupby((piece for piece in pieces if piece.text), lambda piece: piece.marks)
    spans = [Span("".join(piece.text for piece in run), marks) for marks, run in runs]
    if len(text) > _MOST_CHARACTERS:
        spans.append(Span(f" … and {len(text) - read:,} more characters", "cut"))
    return spans
