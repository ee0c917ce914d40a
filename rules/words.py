"""The CEFR level of words, and the words of a text that lie above a level."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby

from .explanations import explanations
from .levels import Level
from .lexicon import CACHED_WORDS, FUNCTION_WORDS, NUMBER_WORDS, fold, lemmas, listed_levels, zipf
from .tokens import Sentence, Token

Graded = tuple[tuple[str, Level], ...]

# The lowest Zipf frequency at which a word that no list grades counts as each level.
_FREQUENCY_LEVELS = ((5.6, Level.A1), (4.8, Level.A2), (4.0, Level.B1), (3.4, Level.B2), (2.8, Level.C1))
# How many levels a listed one may lie from what the word's frequency suggests.
_MOST_ABOVE_FREQUENCY = 1
_MOST_BELOW_FREQUENCY = 2
# From this Zipf frequency, about the commonest 700 words, no word is above A2.
_EVERYDAY = 5.1
_DERIVING_SUFFIXES = ("ion", "ance", "ence", "ment", "ity", "ism", "able", "ive", "ous", "al", "ary")
_NOT_VOCABULARY = frozenset({"NUM", "PUNCT", "SYM", "X", "PROPN", "INTJ"})
_CONTENT_TAGS = ("NOUN", "VERB", "ADJ", "ADV")
# "Millions", "nineties" and "twentieth" are nouns and adjectives to a tagger.
_NUMBER = re.compile(
    "(?:(?:{})(?:s|ths?)?|(?:twen|thir|for|fif|six|seven|eigh|nine)tie(?:s|ths?)"
    "|(?:first|second|third|fifth|eighth|ninth|twelfth)s?)".format("|".join(NUMBER_WORDS))
)
_AMERICAN_SPELLINGS = (
    ("our", "or"),
    ("is", "iz"),
    ("ys", "yz"),
    ("tre", "ter"),
    ("ence", "ense"),
    ("ll", "l"),
)


class WordList:
    """Grades tokens by a look-up from a lower-case word to its level, or to None if it is not listed.

    A word is as easy as its easiest sense, since no tagger tells senses apart. Words that are not listed
    are graded by their frequency.
    """

    def __init__(self, look_up: Callable[[str], Level | None]) -> None:
        self._look_up = look_up
        self._level = lru_cache(CACHED_WORDS)(self._grade)

    def level(self, token: Token) -> Level:
        if token.is_name or token.upos in _NOT_VOCABULARY or not token.is_word or _is_number(token.text):
            return Level.A1
        return self._level_in_context(token)

    def word_level(self, word: str) -> Level:
        """The level of a word out of context, in any inflection."""
        return self._level(word, word)

    def _level_in_context(self, token: Token) -> Level:
        return self._level(token.text, token.lemma)

    def _grade(self, text: str, lemma: str) -> Level:
        word = fold(text).rstrip(".")
        if len(word) < 2 or "." in word or any(character.isdigit() for character in word):
            return Level.A1
        if "-" in word:
            parts = max(self.word_level(part) for part in word.split("-"))
            whole = self._look_up(word)
            joined = self._look_up(word.replace("-", ""))
            return min(level for level in (parts, whole, joined) if level is not None)
        forms = {word, fold(lemma), *lemmas(word).values()}
        forms.update(*[_respellings(form) for form in forms])
        listed = [level for form in forms if (level := self._look_up(form)) is not None]
        return min(listed or [frequency_level(form) for form in forms])


class OwnWordList(WordList):
    """A user's levels by folded word and tag, laid over the default list. A plain list's tags are empty.

    A list with tags is EFLLex, and is used as Alfter and Gombert do: by lemma and Penn tag, and for nouns,
    verbs, adjectives and adverbs alone.
    """

    def __init__(self, levels: Mapping[tuple[str, str], Level]) -> None:
        super().__init__(_default_level)
        self._levels = levels
        self._tagged = any(tag for _, tag in levels)
        self._easiest: dict[str, Level] = {}
        for (word, _), level in levels.items():
            self._easiest[word] = min(level, self._easiest.get(word, level))

    def _level_in_context(self, token: Token) -> Level:
        if self._tagged and token.upos not in _CONTENT_TAGS:
            return Level.A1
        listed = self._levels.get((fold(token.lemma), token.xpos[:2])) if self._tagged else None
        return super()._level_in_context(token) if listed is None else listed

    def _grade(self, text: str, lemma: str) -> Level:
        word = fold(text)
        for forms in ([word], [fold(lemma)], lemmas(word).values()):
            if listed := [self._easiest[form] for form in forms if form in self._easiest]:
                return min(listed)
        return super()._grade(text, lemma)


@dataclass(frozen=True, slots=True)
class Wording:
    """One sentence of a `Vocabulary`."""

    start: int
    end: int
    length: int
    """In words, of which a name or a figure is one however it is written."""
    graded: Graded


@dataclass(frozen=True, slots=True)
class Vocabulary:
    words: int
    graded: Graded
    """Every use of a word or phrase above A1, as written and in text order."""
    sentences: tuple[Wording, ...] = ()
    explained: Graded = ()
    """The stem of each word that the text explains, with the level of the explanation."""

    def above(self, level: Level) -> tuple[str, ...]:
        return distinct(word for word, word_level in self.graded if word_level > level)

    def share_above(self, level: Level) -> float:
        """The share of running words, so a word used twice counts twice."""
        return sum(word_level > level for _, word_level in self.graded) / max(self.words, 1)


def grade(sentences: Iterable[Sentence], word_list: WordList) -> Vocabulary:
    words, wordings, explained = 0, [], []
    for sentence in sentences:
        tokens = [token for token in sentence.tokens if token.is_word]
        graded = tuple(
            (token.text, level) for token in tokens if (level := word_list.level(token)) > Level.A1
        )
        words += len(tokens)
        wordings.append(Wording(sentence.start, sentence.end, _length(tokens), graded))
        for term, gloss in explanations(sentence.tokens) if graded else ():
            level = max(map(word_list.level, gloss), default=Level.A1)
            explained += [(stem(token.text), level) for token in term]
    everything = tuple(pair for wording in wordings for pair in wording.graded)
    return Vocabulary(words, everything, tuple(wordings), tuple(explained))


def distinct(words: Iterable[str]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for word in words:
        first.setdefault(word.lower(), word)
    return tuple(first.values())


def stem(word: str) -> str:
    """The same for a word and its regular plural."""
    return fold(word).rstrip("esiy")


def _length(tokens: Iterable[Token]) -> int:
    runs = groupby(tokens, lambda token: token.is_name or token.upos == "NUM")
    return sum(1 if is_one else len(list(run)) for is_one, run in runs)


@cache
def default_word_list() -> WordList:
    """cefrpy's levels, which come from CEFR-J, corrected by wordfreq's frequencies."""
    return WordList(_default_level)


def frequency_level(word: str) -> Level:
    frequency = zipf(word)
    return next((level for floor, level in _FREQUENCY_LEVELS if frequency >= floor), Level.C2)


def _default_level(word: str) -> Level | None:
    levels = listed_levels(word)
    if not levels:
        return None
    listed, by_frequency = Level(round(min(levels.values())) - 1), frequency_level(word)
    # cefrpy files a word that it could not place under C2, however common.
    if listed == Level.C2:
        return by_frequency
    # It gives a derived word the level of its stem: "appliance" that of "apply", "faction" that of "fact".
    if _is_derived(word) and by_frequency >= Level.C1 and by_frequency - listed > _MOST_BELOW_FREQUENCY:
        return Level(by_frequency - 1)
    if word in FUNCTION_WORDS or zipf(word) >= _EVERYDAY:
        return min(listed, max(by_frequency, Level.A2))
    return Level(min(listed, by_frequency + _MOST_ABOVE_FREQUENCY))


@lru_cache(CACHED_WORDS)
def _is_number(word: str) -> bool:
    return word[0].isdigit() or all(_NUMBER.fullmatch(part) for part in fold(word).split("-"))


def _is_derived(word: str) -> bool:
    return len(word) > 6 and word.endswith(_DERIVING_SUFFIXES)


def _respellings(word: str) -> Iterator[str]:
    """The American form of a British spelling. Short words are left: "four" is not "for"."""
    for british, american in _AMERICAN_SPELLINGS:
        at = word.rfind(british, 3)
        if at > 0 and len(word) > 5:
            yield word[:at] + american + word[at + len(british) :]
