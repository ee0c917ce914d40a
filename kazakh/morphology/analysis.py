"""Taking a word apart: the likeliest of the grammar's readings, given how well each stem is attested."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from .closed import FIXED
from .endings import WORD_END, Ending, Reading
from .sounds import CONSONANTS, VOWELS, contexts_after

# What a stem that was never seen is worth, beside one word type's evidence: this much, times the next
# constant for each letter. They were chosen on half of the treebank and of the segmented words.
_NEW_STEM = 8.0
_PER_LETTER = 0.3
_LONGEST_STEM = 64
_BY_LENGTH = [0.0, 0.0, *(_NEW_STEM * _PER_LETTER**length for length in range(2, _LONGEST_STEM + 3))]


class Analysis(NamedTuple):
    stem: str
    suffixes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Stems:
    """The evidence for each stem, in word types, as a noun or the like and as a verb."""

    nouns: Mapping[str, float] = field(default_factory=dict)
    verbs: Mapping[str, float] = field(default_factory=dict)

    def evidence(self, stem: str) -> float:
        return self.nouns.get(stem, 0) + self.verbs.get(stem, 0)


def analyse(word: str, stems: Stems) -> Analysis:
    """Of a word in lower case. This is `readings` and `prior` in one loop, for speed."""
    if word in FIXED:
        return Analysis(*FIXED[word])
    best, found = 0.0, word
    suffixes: tuple[str, ...] = ()
    nouns, verbs, shapes, by_length = stems.nouns, stems.verbs, _SHAPES, _BY_LENGTH
    state: Ending | None = WORD_END
    cut = len(word) if len(word) <= _LONGEST_STEM else 0
    while cut and state is not None:
        if plain := state.plain:
            head = word[:cut]
        for restored, verb, contexts, probability, chain in plain:
            stem = head + restored
            evidence = verbs.get(stem, 0.0) if verb else nouns.get(stem, 0.0)
            new = by_length[len(stem)]
            if probability * (evidence + _LIKELIEST_SHAPE * new) > best:
                shape = shapes[stem[-3:]]
                if shape[2] & contexts and (score := probability * (evidence + shape[verb] * new)) > best:
                    best, found, suffixes = score, stem, chain
        cut -= 1
        state = state[word[cut]]
    return Analysis(found.rstrip("-"), suffixes)


def readings(word: str) -> Iterator[tuple[str, Reading]]:
    """Every stem that the grammar allows the word, with how the rest is read."""
    state: Ending | None = WORD_END
    cut = len(word) if len(word) <= _LONGEST_STEM else 0
    while cut and state is not None:
        for reading in state.readings:
            stem = word[:cut] + reading.restored
            if len(stem) > 1 and _SHAPES[stem[-3:]][2] & reading.contexts:
                yield stem, reading
        cut -= 1
        state = state[word[cut]]


def prior(stem: str, verb: bool) -> float:
    return _SHAPES[stem[-3:]][verb] * _BY_LENGTH[len(stem)]


class _Shapes(dict[str, tuple[float, float, int]]):
    """How much a stem's last three letters look like a noun's and a verb's, and the contexts they give."""

    def __missing__(self, ending: str) -> tuple[float, float, int]:
        two, one = ending[-2:], ending[-1]
        odds = 0.02 if not ending.strip(CONSONANTS) else _ill_formed(two)
        noun = odds or _NOUN_ENDS.get(ending) or _NOUN_ENDS.get(two) or _NOUN_ENDS.get(one, 1.0)
        verb = odds or _VERB_ENDS.get(ending) or _VERB_ENDS.get(two) or _VERB_ENDS.get(one, 1.0)
        shape = self[ending] = noun, verb, contexts_after(ending)
        return shape


@lru_cache(None)
def _ill_formed(two: str) -> float | None:
    """The odds of two last letters that a native stem never has: two vowels, or most pairs of consonants."""
    if two[0] in VOWELS and two[-1] in VOWELS and two[-1] != "я":
        return 0.01
    return 0.05 if not two.strip(CONSONANTS) and two[0] not in "йрлн" and two[-1] not in "ьт" else None


def _ends(odds: Mapping[float, str]) -> dict[str, float]:
    return {end: float(value) for value, ends in odds.items() for end in ends.split()}


# Derivational suffixes make an ending likelier, and so do the endings of loan words and surnames.
_NOUN_ENDS = _ends(
    {
        30: "лық лік дық дік тық тік ция - ова ева",
        8: "шы ші лы лі ия ов ев ғы гі",
        3: "ық ік ым ім ыс іс ма ме тті тты",
        0.3: "ы і",
        0.1: "б г ғ д рқ лқ рк уз",
        0.02: "лар лер дар дер ған ген қан кен мыз міз ңыз ңіз",
    }
)
_VERB_ENDS = _ends(
    {
        8: "ла ле да де та те лан лен дан ден тан тен лас лес дас дес тас тес дыр дір тыр тір",
        0.3: "ыл іл а е ы і м ң",
        0.01: "б в г ғ д ф х ц ч щ ь о ө я ю э -",
    }
)
_SHAPES = _Shapes()
_LIKELIEST_SHAPE = max(*_NOUN_ENDS.values(), *_VERB_ENDS.values())
