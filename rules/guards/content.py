"""Content dropped or invented.

Shared words anchor the two texts to each other. Between anchors, a rewording loses some words and gains
others; a stretch that only loses was dropped, and a sentence that only gains was invented.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from ..outcomes import Fault, Reason
from .alignment import anchors
from .passage import Passage, Word
from .quantities import UNITS

# All set on the trial references, shared-task outputs and errors planted in both; counted in content words.
# A short source can spare fewer than a paragraph, so the limits grow with its size.
_LEAST_DROPPED, _DROPPED_SHARE, _ALWAYS_DROPPED = 1.5, 0.15, 6.5
_ADDED_SHARE, _ADDED_DISCOUNT = 0.2, 2
_SHORT_SOURCE = 25
# Each shared word inside a stretch is a sign that it was reworded after all.
_ANCHOR_TOLL = 0.5
# Shares of the source's length: over the first, words may merely have moved; under the second, most are gone.
_FULL_LENGTH, _LEAST_LENGTH = 0.9, 0.5


@dataclass(frozen=True, slots=True)
class Gap:
    """What lies between two anchors."""

    lost: Sequence[Word]
    gained: Sequence[Word]
    """Like `lost`, content words that the other text has nowhere."""
    room: int
    """The rewrite's words of any kind, in which the lost ones may have been reworded."""


def find_content_change(source: Passage, rewrite: Passage) -> Fault | None:
    gaps = _gaps(source, rewrite)
    size = sum(word.is_content for word in source.words)
    length = _length(rewrite.words) / max(_length(source.words), 1)
    if words := _dropped(gaps, size, length):
        return Fault(Reason.CONTENT_DROPPED, _quote(source, words))
    if words := _invented(rewrite, gaps, size, len(source.sentences)):
        return Fault(Reason.CONTENT_ADDED, _quote(rewrite, words))
    return None


def _gaps(source: Passage, rewrite: Passage) -> list[Gap]:
    gaps = []
    for (old_from, new_from), (old_to, new_to) in pairwise(anchors(source, rewrite)):
        old, new = source.words[old_from + 1 : old_to], rewrite.words[new_from + 1 : new_to]
        lost = _absent(old, rewrite)
        gained = _absent(new, source)
        gaps.append(Gap(lost, gained, _length(new)))
    return gaps


def _absent(words: Sequence[Word], other: Passage) -> list[Word]:
    """Numbers and their units have many spellings, and a guard of their own."""
    return [
        word
        for word in words
        if word.is_content
        and word.stem not in other.stems
        and word.token.upos != "NUM"
        and word.form not in UNITS
    ]


def _dropped(gaps: Sequence[Gap], size: int, length: float) -> list[Word]:
    """The first run of gaps that loses too much more than it has room for."""
    lost = [word for gap in gaps for word in gap.lost]
    if length < _LEAST_LENGTH and len(lost) > 2:
        return lost
    limit = _ALWAYS_DROPPED
    if length < _FULL_LENGTH:
        limit = min(max(_LEAST_DROPPED, _DROPPED_SHARE * size), limit)
    excess, start = 0.0, 0
    for at, gap in enumerate(gaps):
        if excess <= 0:
            excess, start = 0.0, at
        excess += len(gap.lost) - (len(gap.gained) + gap.room) / 2
        if excess >= limit:
            return [word for gap in gaps[start : at + 1] for word in gap.lost]
        excess -= _ANCHOR_TOLL
    return []


def _invented(rewrite: Passage, gaps: Sequence[Gap], size: int, source_sentences: int) -> list[Word]:
    """The first sentence that is nearly all new, where the source lost too little to account for it."""
    new: Counter[int] = Counter()
    surplus: Counter[int] = Counter()
    for gap in gaps:
        for sentence, count in Counter(word.sentence for word in gap.gained).items():
            new[sentence] += count
            surplus[sentence] += len(gap.gained) - len(gap.lost)
    # With no sentence to spare, new words are more likely a rewording than an addition.
    least = 1 if len(rewrite.sentences) > source_sentences else 3
    limit = max(least, _ADDED_SHARE * size - _ADDED_DISCOUNT)
    for sentence, group in groupby(rewrite.words, lambda word: word.sentence):
        words = list(group)
        content = sum(word.is_content for word in words)
        shared = content - new[sentence]
        excess = min(new[sentence], surplus[sentence]) - shared
        if shared == 0 and content >= (3 if size < _SHORT_SOURCE else 4) and surplus[sentence] > least:
            return words
        if 3 * shared <= content and excess >= limit and not _is_definition(words):
            return words
    return []


def _is_definition(words: Sequence[Word]) -> bool:
    """Teachers explain a hard word in a sentence of its own: "An asteroid is a rock in space." """
    opening = " ".join(word.form for word in words[:7] if word.token.is_word)
    return any(f" {link} " in opening for link in ("is a", "is an", "means", "is when", "is someone"))


def _length(words: Sequence[Word]) -> int:
    return sum(word.form[:1].isalnum() for word in words)


def _quote(passage: Passage, words: Sequence[Word]) -> str:
    return passage.text[words[0].token.start : words[-1].token.end][:160]
