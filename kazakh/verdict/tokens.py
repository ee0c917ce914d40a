"""A text's words as the verdict reads them: with the built-in stems, so that no other row can matter."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..morphology.analysis import prior, readings
from ..morphology.closed import AUXILIARY_VERBS, FIXED, NOMINAL_STEMS
from ..morphology.endings import Reading
from ..morphology.sounds import ANY

_NOUNS, _VERBS, NAMES = (
    frozenset(section.split())
    for section in re.split(r"\[\w+\]", Path(__file__).with_name("stems.txt").read_text(encoding="utf-8"))[1:]
)
COMMON = (_NOUNS | NOMINAL_STEMS, _VERBS | AUXILIARY_VERBS)
"""The built-in stems: of nouns and the like, and of verbs."""

_TOKEN = re.compile(r"(\w++(?:-\w++)*+)(\W*+)")
_PARTICLE = re.compile(r"-(?:ақ|ау|ай|[дт][ыі])$")
_STOP = re.compile(r"[.!?…;»”]")
_OPENING = re.compile(r"[.!?…:«“\"(—–]|\s-")
# A listed stem outweighs any that is guessed, and a sentence's last word is most likely a verb.
_LISTED, _VERB_AT_END = 20.0, 300.0
# A rewrite keeps the order of what it says, give or take this share of the text.
_NEAR = 0.2


@dataclass(frozen=True, slots=True)
class Token:
    written: str
    word: str
    stem: str
    reading: Reading
    common: bool
    stems: frozenset[str]
    """Those that it may have, for finding its other forms."""
    opens: bool
    """A capital here says nothing about it."""
    closes: bool
    pause: str
    """The punctuation after it."""
    place: float
    """From 0 to 1 along the text."""
    around: frozenset[tuple[int, str]]
    """The stems of the word before it, at -1, and of the word after, at 1."""

    def is_like(self, other: "Token") -> bool:
        return self.stem in other.stems or other.stem in self.stems

    def is_near(self, other: "Token") -> bool:
        """Whether it stands where a word of the other text stood."""
        return abs(self.place - other.place) <= _NEAR or self.is_beside(other)

    def is_beside(self, other: "Token") -> bool:
        return not self.around.isdisjoint(other.around)


def read(text: str) -> list[Token]:
    found = _TOKEN.findall(text)
    closing = [at == len(found) or bool(_STOP.search(gap)) for at, (_, gap) in enumerate(found, 1)]
    opening = [True, *(bool(_OPENING.search(gap)) for _, gap in found)]
    parsed = [
        _parse(_PARTICLE.sub("", written.lower()), closing[at], written[0].isupper() and not opening[at])
        for at, (written, _) in enumerate(found)
    ]
    return [
        Token(
            written,
            written.lower(),
            *parsed[at],
            opens=opening[at],
            closes=closing[at],
            pause=gap.strip(),
            place=(at + 1) / len(found),
            around=frozenset((side, parsed[at + side][0]) for side in (-1, 1) if 0 <= at + side < len(found)),
        )
        for at, (written, gap) in enumerate(found)
    ]


def forms_of(token: Token, among: Iterable[Token]) -> list[Token]:
    return [other for other in among if token.is_like(other)]


def surplus(tokens: Sequence[Token], others: Sequence[Token]) -> list[Token]:
    """The tokens that are left once each of `others` has taken a form of itself, the best placed first."""
    links = sorted(
        (-len(token.around & other.around), abs(token.place - other.place), at, to)
        for at, token in enumerate(tokens)
        for to, other in enumerate(others)
        if token.is_like(other)
    )
    left, free = dict(enumerate(tokens)), set(range(len(others)))
    for *_, at, to in links:
        if at in left and to in free:
            del left[at]
            free.remove(to)
    return list(left.values())


@lru_cache(2**16)
def _parse(word: str, closes: bool, proper: bool) -> tuple[str, Reading, bool, frozenset[str]]:
    def likelihood(found: tuple[str, Reading]) -> float:
        stem, reading = found
        listed = stem in COMMON[reading.verb] or (stem in NAMES and not reading.verb)
        weight = _LISTED * (_VERB_AT_END if closes and reading.verb else 1) if listed else 0
        return reading.probability * (weight + prior(stem, reading.verb))

    whole = word, Reading("", False, ANY, 1, ())
    if word in FIXED:
        stem = FIXED[word][0]
        return stem, whole[1]._replace(verb=stem in AUXILIARY_VERBS - {word}), True, frozenset([stem])
    possible = [(stem, reading) for stem, reading in readings(word) if not (proper and reading.verb)]
    stem, reading = max(possible, key=likelihood, default=whole)
    common = stem in COMMON[reading.verb]
    stems = {other for other, _ in possible if len(other) > (len(stem) if common else 2)}
    return stem.rstrip("-"), reading, common, frozenset({stem.rstrip("-"), *stems})
