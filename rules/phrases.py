"""Finding idioms and phrasal verbs in a sentence."""

from collections.abc import Iterable, Sequence

from .lexicon import fold
from .sentences import word_set
from .tokens import Token

_POSSESSIVES = word_set("my your his her its our their")
_OBJECTS = word_set("me you him her it us them this")
_PARTICLES = word_set("up out off down away back aside apart")


class Phrases:
    """Phrases in their dictionary form, such as "give up" and "change one's mind"."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[list[str]]] = {}
        for first, *rest in map(str.split, sorted(phrases, key=len, reverse=True)):
            self._by_first_word.setdefault(first, []).append(rest)

    def find(self, sentence: Sequence[Token], at: int) -> tuple[str, Sequence[Token]] | None:
        """The longest phrase that starts here, and its tokens."""
        token = sentence[at]
        first = token.lemma if token.upos in ("VERB", "AUX") else fold(token.text)
        for rest in self._by_first_word.get(first, ()):
            following = [fold(each.text) for each in sentence[at + 1 : at + len(rest) + 2]]
            # "A bear with a fish" holds no phrasal verb.
            if token.upos == "NOUN" and len(rest) == 1 and following and sentence[at + 1].upos == "ADP":
                continue
            if rest == ["one's" if word in _POSSESSIVES else word for word in following[: len(rest)]]:
                return " ".join([first, *rest]), sentence[at : at + len(rest) + 1]
            if rest == following[1:] and rest[0] in _PARTICLES and following[0] in _OBJECTS:
                return " ".join([first, *rest]), sentence[at : at + len(rest) + 2]
        return None
