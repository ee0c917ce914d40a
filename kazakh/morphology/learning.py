"""Learning stems from a vocabulary alone: a stem is real if it explains several words."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from .analysis import Stems, prior, readings
from .closed import AUXILIARY_VERBS, FIXED, NOMINAL_STEMS

_Stem = tuple[str, bool]
"""Its letters, and whether it is a verb."""

# Accuracy on the treebank stops rising here.
_ROUNDS = 6
# Evidence is counted in word types: for each reading at first, for a stem that the grammar lists, for one
# that the user lists, and the least that is worth keeping.
_AT_FIRST, _CLOSED, _LISTED, _NEGLIGIBLE = 0.03, 20.0, 0.3, 0.05
# "Елдер" explains as many words as its own forms make, yet is only "ел" in the plural. These are the odds,
# for each word type behind the shorter stem, that a noun or a verb ending in the suffix is no stem itself.
_NOUN_DOUBT = {"plural": 30, "our": 30, "your polite": 30, "perfect": 10, "habitual": 10, "infinitive": 2}
_NOUN_DOUBT_LESS = {"located": 3, "located after its": 3, "my": 0.3, "your": 0.3, "its": 0.1}
_DOUBT = ({**_NOUN_DOUBT, **_NOUN_DOUBT_LESS}, {"passive": 10, "reflexive": 3, "negative": 10})


def learn_stems(vocabulary: Iterable[str], listed: Collection[str] = ()) -> Stems:
    """Expectation maximisation in which no word is evidence for its own reading."""
    given = _given(listed)
    numbers = {stem: number for number, stem in enumerate(given)}
    word_of, stem_of, chain = _columns(
        (number, numbers.setdefault((stem, reading.verb), len(numbers)), reading.probability)
        for number, word in enumerate(vocabulary)
        if word not in FIXED
        for stem, reading in readings(word)
    )
    longer, shorter, doubt = _columns(_inflected(numbers))
    known = np.array([given.get(stem, 0) for stem in numbers])
    base = known + np.array([prior(*stem) for stem in numbers])
    share = np.full(len(chain), _AT_FIRST)
    for _ in range(_ROUNDS):
        total = np.bincount(stem_of, share, len(numbers))
        trust = 1 / (1 + np.bincount(longer, doubt * (total + known)[shorter], len(numbers)))
        score = chain * trust[stem_of] * (np.maximum(total[stem_of] - share, 0) + base[stem_of])
        share = score / np.bincount(word_of, score)[word_of]
    evidence = trust * (known + np.bincount(stem_of, share, len(numbers)))
    found: tuple[dict[str, float], dict[str, float]] = ({}, {})
    for (stem, verb), amount in zip(numbers, evidence.tolist(), strict=True):
        if amount > _NEGLIGIBLE:
            found[verb][stem] = amount
    return Stems(*found)


def _given(listed: Collection[str]) -> dict[_Stem, float]:
    given = {(stem, verb): _LISTED for stem in sorted(listed) for verb in (False, True)}
    given |= {(stem, False): _CLOSED for stem in sorted(NOMINAL_STEMS)}
    return given | {(stem, True): _CLOSED for stem in sorted(AUXILIARY_VERBS)}


def _inflected(numbers: Mapping[_Stem, int]) -> Iterable[tuple[int, int, float]]:
    for (stem, verb), number in numbers.items():
        for base, reading in readings(stem):
            if (doubt := _DOUBT[verb].get(reading.last)) and (base, reading.verb) in numbers:
                yield number, numbers[base, reading.verb], doubt


def _columns(
    links: Iterable[tuple[int, int, float]],
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
    table = np.fromiter(links, [("from", np.int64), ("to", np.int64), ("weight", np.float64)])
    return table["from"].copy(), table["to"].copy(), table["weight"].copy()
