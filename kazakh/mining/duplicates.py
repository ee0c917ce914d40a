"""Finding sentences that say the same in nearly the same words, by MinHash over their word pairs."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ..morphology.numerals import is_numeral
from ..text import tokens_of

# Two hashes a band. Sentences share a band with probability 0.97 at a similarity of 0.6, and 0.9997 at 0.8.
BANDS = 8
_MULTIPLIERS = np.array(
    [int.from_bytes(blake2b(bytes([n]), digest_size=8).digest()) | 1 for n in range(2 * BANDS + 1)], np.uint64
)
# A sentence is compared with this many others in its band, so that a stock phrase cannot cost quadratic time.
_MOST_COMPARED = 32
# An excluded sentence this long is also looked for inside others.
_QUOTABLE = 8


class Likeness(StrEnum):
    """Why a sentence is dropped. The first that applies is counted."""

    EXCLUDED = "excluded"
    DUPLICATE = "duplicate"
    NEAR_DUPLICATE = "near_duplicate"


class Sketch(NamedTuple):
    position: int
    """In the corpus. It is negative for a sentence to exclude."""
    digest: int
    shingles: Sequence[int]


def sketch(position: int, sentence: str) -> Sketch:
    """Numbers are left out of the word pairs, so that "5 жыл" and "бес жыл" are alike."""
    tokens = tokens_of(sentence.lower())
    digest = int.from_bytes(blake2b(" ".join(tokens).encode(), digest_size=8).digest(), signed=True)
    words = ["", *(token for token in tokens if not is_numeral(token)), ""]
    return Sketch(position, digest, sorted({crc32(f"{one} {two}".encode()) for one, two in pairwise(words)}))


def band_keys(sketches: Sequence[Sketch]) -> np.ndarray:
    """One row of `BANDS` keys for each sketch. Similar sentences share a key."""
    shingles = np.array([shingle for each in sketches for shingle in each.shingles], np.uint64)
    starts = np.cumsum([0, *(len(each.shingles) for each in sketches)])[:-1]
    least = np.stack([np.minimum.reduceat(shingles * odd, starts) for odd in _MULTIPLIERS[1:]], axis=1)
    return np.asarray((least[:, ::2] * _MULTIPLIERS[0] + least[:, 1::2]) >> np.uint64(1), np.int64)


def find_repeats(band: Iterable[Sketch], threshold: float) -> Iterator[tuple[int, Likeness]]:
    """Of the sketches that share a key, in order of position: those that are like an earlier one."""
    excluded: list[frozenset[int]] = []
    earlier: list[frozenset[int]] = []
    digests = set()
    for position, digest, listed in band:
        shingles = frozenset(listed)
        if position < 0:
            excluded.append(shingles)
        elif any(_overlap(shingles, other) >= threshold for other in excluded):
            yield position, Likeness.EXCLUDED
        elif digest in digests:
            yield position, Likeness.DUPLICATE
        else:
            digests.add(digest)
            if any(_jaccard(shingles, other) >= threshold for other in earlier):
                yield position, Likeness.NEAR_DUPLICATE
            earlier = [*earlier[1 - _MOST_COMPARED :], shingles]


def _jaccard(one: frozenset[int], other: frozenset[int]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared)


def _overlap(one: frozenset[int], other: frozenset[int]) -> float:
    shorter = min(len(one), len(other))
    return len(one & other) / shorter if shorter >= _QUOTABLE else _jaccard(one, other)
