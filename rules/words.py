"""The CEFR level of words, and the words of a text that lie above a level."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby

from .explanations import explanations
from .levels import Level
from .lexicon import CACHED_WORDS, NUMBER_WORDS, fold, is_known_name, lemmas, word_levels, zipf
from .phrases import Phrases
from .tokens import Sentence, Token

Graded = tuple[tuple[str, Level], ...]

# How many levels an ending or a prefix adds to a listed word.
_DERIVATIONS = (
    (re.compile("(.{3,})(?:ly|ness|less|ful)"), 0.4),
    (re.compile("(?:un|non|re|over)(.{4,})"), 1.0),
    (re.compile("(.{4,}?)(?:e?s|e?d|ing)"), 0.0),
    (re.compile("(.{4,}?)e?rs?"), 1.0),
)
# The table has the commonest 15,000 words, so any other is at least B2, and C2 from a Zipf frequency of 2.5.
_UNLISTED = 7.5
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
    """Grades tokens by a look-up from a lower-case word or phrase to its level, or to None.

    A word is as easy as its easiest sense, since no tagger tells senses apart.
    """

    def __init__(self, look_up: Callable[[str], float | None], entries: Iterable[str] = ()) -> None:
        self._look_up = look_up
        self._cached = lru_cache(CACHED_WORDS)(self._grade)
        self._phrases = Phrases(entry for entry in entries if " " in entry)

    def level(self, token: Token) -> Level:
        return _rounded(self.difficulty(token))

    def word_level(self, word: str) -> Level:
        """The level of a word out of context, in any inflection."""
        return _rounded(self._cached(word, word))

    def difficulty(self, token: Token) -> float:
        """The level before rounding."""
        if token.is_name or token.upos in _NOT_VOCABULARY or not token.is_word or _is_number(token.text):
            return Level.A1
        return self._in_context(token)

    def uses(self, sentence: Sequence[Token]) -> Iterator[tuple[Sequence[Token], float]]:
        """Each word with its difficulty, or each phrase where it is harder than its words."""
        at = 0
        while at < len(sentence):
            token = sentence[at]
            use = sentence[at : at + 1]
            difficulty = self._in_context(token) if _is_defined_term(sentence, at) else self.difficulty(token)
            if found := self._phrases.find(sentence, at):
                phrase, tokens = found
                if (as_phrase := self._look_up(phrase) or 0) > max(map(self.difficulty, tokens)):
                    use, difficulty = tokens, as_phrase
            if token.is_word:
                yield use, difficulty
            at += len(use)

    def explained(self, sentence: Sequence[Token]) -> Iterator[tuple[str, float]]:
        """The stem of each word that the sentence explains, with the difficulty of the explanation."""
        for term, gloss in explanations(sentence):
            difficulty = max(map(self.difficulty, gloss), default=0)
            yield from ((stem(token.text), difficulty) for token in term)

    def _in_context(self, token: Token) -> float:
        return self._cached(token.text, token.lemma)

    def _grade(self, text: str, lemma: str) -> float:
        word = fold(text).rstrip(".")
        if len(word) < 2 or "." in word or any(character.isdigit() for character in word):
            return Level.A1
        if "-" in word:
            parts = max(self._cached(part, part) for part in word.split("-"))
            return min([parts, *self._listed([word, word.replace("-", "")])])
        if listed := self._listed([word, fold(lemma), *lemmas(word).values()]):
            return min(listed)
        derived = [
            level + step
            for form, step in _DERIVATIONS
            if (match := form.fullmatch(word))
            for level in self._listed([match[1], match[1] + "e", *lemmas(match[1]).values()])
        ]
        return min(Level.C2, max(Level.B2, _UNLISTED - zipf(word)), *derived)

    def _listed(self, forms: Iterable[str]) -> list[float]:
        spellings = {spelling for form in forms for spelling in (form, *_respellings(form))}
        return [level for spelling in spellings if (level := self._look_up(spelling)) is not None]


class OwnWordList(WordList):
    """A user's levels by folded word and tag, laid over the default list. A plain list's tags are empty.

    A list with tags is EFLLex, and is used as Alfter and Gombert do: by lemma and Penn tag, and for nouns,
    verbs, adjectives and adverbs alone.
    """

    def __init__(self, levels: Mapping[tuple[str, str], Level]) -> None:
        self._tagged = any(tag for _, tag in levels)
        super().__init__(word_levels().get, () if self._tagged else word_levels())
        self._levels = levels
        self._easiest: dict[str, Level] = {}
        for (word, _), level in levels.items():
            self._easiest[word] = min(level, self._easiest.get(word, level))

    def _in_context(self, token: Token) -> float:
        if self._tagged and token.upos not in _CONTENT_TAGS:
            return Level.A1
        listed = self._levels.get((fold(token.lemma), token.xpos[:2])) if self._tagged else None
        return super()._in_context(token) if listed is None else listed

    def _grade(self, text: str, lemma: str) -> float:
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
        graded = tuple(
            (sentence.text[use[0].start - sentence.start : use[-1].end - sentence.start], level)
            for use, difficulty in word_list.uses(sentence.tokens)
            if (level := _rounded(difficulty)) > Level.A1
        )
        words += sum(token.is_word for token in sentence.tokens)
        wordings.append(Wording(sentence.start, sentence.end, sentence_length(sentence.tokens), graded))
        explained += [
            (term, _rounded(difficulty)) for term, difficulty in word_list.explained(sentence.tokens)
        ]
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


def sentence_length(tokens: Iterable[Token]) -> int:
    """In words, of which a name or a figure is one however it is written."""
    runs = groupby((t for t in tokens if t.is_word), lambda token: token.is_name or token.upos == "NUM")
    return sum(1 if is_one else len(list(run)) for is_one, run in runs)


@cache
def default_word_list() -> WordList:
    return WordList(word_levels().get, word_levels())


def _rounded(difficulty: float) -> Level:
    return Level(int(difficulty + 0.5))


def _is_defined_term(sentence: Sequence[Token], at: int) -> bool:
    """A contract's "the Lessee" has a capital, and is no name."""
    if not (at and sentence[at].is_name and fold(sentence[at - 1].text) == "the"):
        return False
    word, is_alone = fold(sentence[at].text), not any(token.is_name for token in sentence[at + 1 : at + 2])
    return is_alone and sentence[at].text.istitle() and word in word_levels() and not is_known_name(word)


@lru_cache(CACHED_WORDS)
def _is_number(word: str) -> bool:
    return word[0].isdigit() or all(_NUMBER.fullmatch(part) for part in fold(word).split("-"))


def _respellings(word: str) -> Iterator[str]:
    """The American form of a British spelling. Short words are left: "four" is not "for"."""
    for british, american in _AMERICAN_SPELLINGS:
        at = word.rfind(british, 3)
        if at > 0 and len(word) > 5:
            yield word[:at] + american + word[at + len(british) :]
