"""The quotations and brackets of a text, which the rules leave alone."""

import re
from collections.abc import Sequence

from ..sentences import Span
from ..tokens import Sentence

_CLOSER_OF = {"(": ")", "[": "]", "{": "}", "“": "”", "«": "»", "‘": "’", '"': '"', "'": "'", "`": "`"}
_MARK = re.compile(r"""[()\[\]{}“”«»"`]|(?<![\w.,!?)])['‘](?=[^\W\d])|['’](?!\w)""")


def enclosures(sentence: Sentence) -> list[Span]:
    """The outermost ones, marks included. One that lacks an end runs to that end of the sentence."""
    spans, _ = _scan(sentence, [])
    return spans


def quoted_throughout(sentences: Sequence[Sentence]) -> list[bool]:
    """For each sentence, whether it begins inside a quotation or bracket that an earlier one opened."""
    flags: list[bool] = []
    awaited: list[str] = []
    for sentence in sentences:
        flags.append(bool(awaited))
        _, awaited = _scan(sentence, awaited)
    return flags


def _scan(sentence: Sentence, awaited: Sequence[str]) -> tuple[list[Span], list[str]]:
    spans: list[Span] = []
    closers, start = list(awaited), sentence.start
    for match in _MARK.finditer(sentence.text):
        mark, at = match[0], sentence.start + match.start()
        if mark in closers:
            del closers[len(closers) - 1 - closers[::-1].index(mark) :]
            if not closers:
                spans.append((start, at + 1))
        elif _opens(mark, sentence.text[: match.start()][-1:]):
            start = start if closers else at
            closers.append(_CLOSER_OF[mark])
        elif mark not in "'’":  # those two are as often a plural's apostrophe
            spans, start = [(sentence.start, at + 1)], sentence.start
    return ([*spans, (start, sentence.end)] if closers else spans), closers


def _opens(mark: str, before: str) -> bool:
    if mark in "\"'":
        return not before or before.isspace() or before in "([{“‘\"':—–-"
    return mark in _CLOSER_OF
