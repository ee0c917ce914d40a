"""Analysed text, as both the light analyser and Stanza give it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Token:
    """A word or a mark. As in Universal Dependencies, "don't" is the two tokens "do" and "n't"."""

    text: str
    lemma: str
    """Lower case, except for names."""
    upos: str
    """The Universal Dependencies tag, such as NOUN."""
    xpos: str
    """The Penn Treebank tag, such as NNS, which also gives the inflection."""
    start: int
    end: int
    """Offsets into the whole analysed text, not the sentence."""
    is_name: bool = False
    head: int | None = None
    """With a parse, the position of the governing token in the sentence, counted from 1; 0 for the root."""
    deprel: str | None = None

    @property
    def is_word(self) -> bool:
        """Whether a reader would count it: numbers are words; marks and clitics such as "'s" are not."""
        return self.text[:1].isalnum() and self.text.lower() not in ("n't", "n’t")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    start: int
    end: int
    tokens: tuple[Token, ...]

    @property
    def is_parsed(self) -> bool:
        return bool(self.tokens) and self.tokens[0].head is not None
