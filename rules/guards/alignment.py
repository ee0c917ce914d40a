"""Which stretch of a rewrite stands for which stretch of its source."""

from bisect import bisect_left
from collections import defaultdict
from functools import lru_cache

from .passage import Passage

_PLACES_TRIED = 6


@lru_cache(4)
def anchors(source: Passage, rewrite: Passage) -> tuple[tuple[int, int], ...]:
    """The positions of a longest common subsequence of content stems, by Hunt and Szymanski's method.

    A pair before the first words and a pair after the last ones enclose it.
    """
    ends: list[int] = []
    chains: list[int] = []
    links: list[tuple[int, int, int]] = []
    places = defaultdict(list)
    for at, word in enumerate(source.words):
        if word.is_content:
            places[word.stem].append(at)
    for new, word in enumerate(rewrite.words):
        if not word.is_content or not (options := places.get(word.stem)):
            continue
        # Trying only the places nearest the diagonal keeps a text of one repeated word linear.
        middle = bisect_left(options, new * len(source.words) // len(rewrite.words))
        for old in reversed(options[max(middle - _PLACES_TRIED, 0) : middle + _PLACES_TRIED]):
            length = bisect_left(ends, old)
            links.append((old, new, chains[length - 1] if length else -1))
            ends[length : length + 1], chains[length : length + 1] = [old], [len(links) - 1]
    found = [(len(source.words), len(rewrite.words))]
    link = chains[-1] if chains else -1
    while link >= 0:
        old, new, link = links[link]
        found.append((old, new))
    return ((-1, -1), *reversed(found))


def counterpart(source: Passage, at: int, rewrite: Passage) -> range:
    """The rewrite's positions between the two anchors that enclose a position of the source."""
    pairs = anchors(source, rewrite)
    following = bisect_left(pairs, (at, -1))
    return range(max(pairs[following - 1][1], 0), min(pairs[following][1] + 1, len(rewrite.words)))
