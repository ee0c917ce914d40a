"""Content dropped or invented.

Shared words anchor the two texts to each other. Between anchors, a rewording loses some words and gains
others; a stretch that only loses was dropped, and one that only gains was invented.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..outcomes import Fault, Reason
from .passage import Passage, Word

_PLACES_TRIED = 6
DROP = [1.0, 0.5, 7.0]
ADD = [1.5, 0.5, 5.0]


@dataclass(frozen=True, slots=True)
class Gap:
    """The content words between two anchors that the other text has nowhere."""

    lost: Sequence[Word]
    gained: Sequence[Word]


def find_content_change(source: Passage, rewrite: Passage) -> Fault | None:
    found = gaps(source, rewrite)
    size = sum(word.is_content for word in source.words)
    excess, words = _worst_stretch([(gap.lost, len(gap.gained)) for gap in found], *DROP[:2])
    if excess >= min(DROP[2], max(2, 0.35 * size)):
        return Fault(Reason.CONTENT_DROPPED, _quote(source, words))
    excess, words = _worst_stretch([(gap.gained, len(gap.lost)) for gap in found], *ADD[:2])
    if excess >= ADD[2]:
        return Fault(Reason.CONTENT_ADDED, _quote(rewrite, words))
    return None


def gaps(source: Passage, rewrite: Passage) -> list[Gap]:
    old, new = ([word for word in passage.words if word.is_content] for passage in (source, rewrite))
    found = []
    old_from = new_from = 0
    for old_at, new_at in [*_anchors(old, new), (len(old), len(new))]:
        lost = [word for word in old[old_from:old_at] if word.stem not in rewrite.stems]
        gained = [word for word in new[new_from:new_at] if word.stem not in source.stems]
        found.append(Gap(lost, gained))
        old_from, new_from = old_at + 1, new_at + 1
    return found


def _anchors(old: Sequence[Word], new: Sequence[Word]) -> list[tuple[int, int]]:
    """A longest common subsequence of stems, by Hunt and Szymanski's method."""
    places = defaultdict(list)
    for at, word in enumerate(old):
        places[word.stem].append(at)
    ends: list[int] = []
    chains: list[int] = []
    links: list[tuple[int, int, int]] = []
    for new_at, word in enumerate(new):
        options = places.get(word.stem, [])
        # Trying only the places nearest the diagonal keeps a text of one repeated word linear.
        middle = bisect_left(options, new_at * len(old) // len(new))
        for old_at in reversed(options[max(middle - _PLACES_TRIED, 0) : middle + _PLACES_TRIED]):
            length = bisect_left(ends, old_at)
            links.append((old_at, new_at, chains[length - 1] if length else -1))
            ends[length : length + 1], chains[length : length + 1] = [old_at], [len(links) - 1]
    anchors = []
    link = chains[-1] if chains else -1
    while link >= 0:
        old_at, new_at, link = links[link]
        anchors.append((old_at, new_at))
    return anchors[::-1]


def _worst_stretch(
    sides: Sequence[tuple[Sequence[Word], int]], rate: float, toll: float
) -> tuple[float, list[Word]]:
    best, best_range = 0.0, (0, 0)
    running, start = 0.0, 0
    for at, (words, exchanged) in enumerate(sides):
        if running <= 0:
            running, start = 0.0, at
        running += len(words) - rate * exchanged
        if running > best:
            best, best_range = running, (start, at + 1)
        running -= toll
    return best, [word for words, _ in sides[slice(*best_range)] for word in words]


def _quote(passage: Passage, words: Sequence[Word]) -> str:
    return passage.text[words[0].token.start : words[-1].token.end][:160]
