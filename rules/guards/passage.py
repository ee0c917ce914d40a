"""A text as the guards see it: one flat run of words, each with a stem that survives rewording."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ..analyser import analyse
from ..lexicon import CACHED_WORDS, FUNCTION_WORDS, fold, lemmas
from ..sentences import word_set
from ..tokens import Sentence, Token

# A source is read once for all its candidates, and a busy runner has some hundreds of sources in hand.
CACHED_PASSAGES = 512

_CLAUSE_OPENERS = word_set(
    ", ; : ( ) – — - but because although though while whereas unless if when so which"
)
# Words that any rewrite adds or drops freely.
_LIGHT_STEMS = word_set("thing peopl get make way lot kind real use go examp like call mean")
_SUFFIX = re.compile(r"(?<=...)(?:ically|ation|ness|ment|ful|ing|ion|ity|ly|al|ed|er|or|e|y|i|s)$")
_STEM_LETTERS = 5


class Word(NamedTuple):
    token: Token
    """For a part of a hyphenated compound, the whole compound."""
    form: str
    """Folded, without accents or full stops; "n't" is "not"."""
    stem: str
    is_content: bool
    sentence: int
    clause: int
    """Counted through the whole text, and cut roughly: at commas and conjunctions."""


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    text: str
    sentences: tuple[Sentence, ...]
    words: tuple[Word, ...]
    """Marks included."""
    forms: tuple[str, ...]
    stems: frozenset[str]

    def before(self, at: int, count: int) -> tuple[Word, ...]:
        """The words of the same sentence that precede a position, nearest first."""
        near = self.words[max(at - count, 0) : at]
        return tuple(word for word in reversed(near) if word.sentence == self.words[at].sentence)

    def after(self, at: int, count: int) -> tuple[Word, ...]:
        near = self.words[at + 1 : at + 1 + count]
        return tuple(word for word in near if word.sentence == self.words[at].sentence)

    def form(self, at: int) -> str:
        return self.forms[at] if 0 <= at < len(self.forms) else ""

    def written(self, first: int, last: int) -> str:
        return self.text[self.words[first].token.start : self.words[last].token.end]


@lru_cache(CACHED_PASSAGES)
def read(text: str) -> Passage:
    sentences = analyse(text)
    words = []
    clause = 0
    for number, sentence in enumerate(sentences):
        clause += 1
        for token in sentence.tokens:
            clause += token.lemma in _CLAUSE_OPENERS
            for form, word_stem, is_content in _parts(token.lemma if token.xpos == "MD" else token.text):
                words.append(Word(token, form, word_stem, is_content, number, clause))
    forms = tuple(word.form for word in words)
    return Passage(text, sentences, tuple(words), forms, frozenset(word.stem for word in words))


@lru_cache(CACHED_WORDS)
def stem(form: str) -> str:
    """Crude on purpose: "vaccines" and "vaccination" must meet, and a chance meeting only excuses."""
    known = lemmas(form)
    lemma = known.get("VERB") or known.get("ADJ") or known.get("NOUN") or form
    return _SUFFIX.sub("", lemma)[:_STEM_LETTERS] if form.isalpha() else form


@lru_cache(CACHED_WORDS)
def _parts(text: str) -> tuple[tuple[str, str, bool], ...]:
    form = fold(text).replace("n't", "not")
    if not form[:1].isalpha():
        form = form.replace("º", "°")
        return ((form, form, form[:1].isdigit()),)
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", form) if c != "." and not unicodedata.combining(c)
    )
    return tuple(
        (part, stem(part), part not in FUNCTION_WORDS and stem(part) not in _LIGHT_STEMS)
        for part in (["can", "not"] if plain == "cannot" else plain.split("-"))
    )
