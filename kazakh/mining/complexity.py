"""Word scores and the rule that picks complex sentences, after Toleu et al. (2025)."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import log
from typing import NamedTuple

from ..morphology.analysis import Stems, analyse
from ..morphology.closed import CONJUNCTIONS, FIXED
from ..settings import MiningSettings, WordSettings
from ..text import is_word, tokens_of

# A word is at most 1 of evidence for its own stem, so more than this has come from elsewhere.
_ATTESTED = 1.15


class Word(NamedTuple):
    stem: str
    suffixes: tuple[str, ...]
    score: float
    known: bool


def score_word(word: str, count: int, stems: Stems, settings: WordSettings) -> Word:
    """A count of 0 is for a word that the corpus lacks, which is then as rare as its rarest."""
    stem, suffixes = analyse(word, stems)
    known = (
        count >= settings.attested_count or word in FIXED or stems.evidence(stem) + (not count) > _ATTESTED
    )
    burden = len(suffixes) if known else settings.unknown_penalty
    return Word(stem, suffixes, burden - settings.alpha * log(count or 1), known)


@dataclass(frozen=True, slots=True)
class Features:
    tokens: int
    """Between spaces, as the paper counts them."""
    conjunctions: int
    common_share: float
    word_score: float
    """The mean over its words."""


@dataclass(frozen=True, slots=True)
class Lexicon:
    """What the counting pass learned about a corpus."""

    scores: Mapping[str, float]
    common: Collection[str]
    stems: Stems
    settings: WordSettings

    def features(self, text: str) -> Features:
        tokens = tokens_of(text.lower())
        words = [token for token in tokens if token in self.scores or is_word(token)]
        common = sum(map(self.common.__contains__, words)) / max(len(words), 1)
        score = sum(map(self._score, words)) / max(len(words), 1)
        return Features(len(text.split()), _conjunctions(tokens), common, score)

    def _score(self, word: str) -> float:
        score = self.scores.get(word)
        return score_word(word, 0, self.stems, self.settings).score if score is None else score


def is_involved(length: int, tokens: Sequence[str], settings: MiningSettings) -> bool:
    """The half of the rule that needs no counts. The other is `common_share < common_limit`."""
    if length < settings.shortest:
        return False
    return length > settings.token_limit or _conjunctions(tokens) >= settings.conjunction_limit


def _conjunctions(tokens: Sequence[str]) -> int:
    """A sentence that opens with "мен" begins "I", not "and"."""
    return sum(map(CONJUNCTIONS.__contains__, tokens)) - ("мен" in tokens[:1])
