"""Stanza's lemmas, tags, names and dependency parses, as our own sentences."""

from collections.abc import Iterator
from typing import Any

from ..rules.lexicon import fold, is_common_word
from ..rules.tokens import Sentence, Token


def sentences_of(document: Any) -> tuple[Sentence, ...]:
    """A tagged Stanza document, parsed or not, whose tokens have offsets into its text."""
    return tuple(_sentence(sentence, document.text) for sentence in document.sentences)


def _sentence(sentence: Any, text: str) -> Sentence:
    start, end = sentence.tokens[0].start_char, sentence.tokens[-1].end_char
    tokens = tuple(word for token in sentence.tokens for word in _words(token, text))
    return Sentence(text[start:end], start, end, tokens)


def _words(token: Any, text: str) -> Iterator[Token]:
    """A contraction's words share out its characters, even where Stanza respells them."""
    start = token.start_char
    for word in token.words:
        end = token.end_char if word is token.words[-1] else min(start + len(word.text), token.end_char)
        yield _token(word, text[start:end], start, end)
        start = end


def _token(word: Any, written: str, start: int, end: int) -> Token:
    lemma, xpos = word.lemma or written, word.xpos or ""
    is_name = word.upos == "PROPN" or xpos.startswith("NNP")
    # A first word's capital means nothing, unless its lemma keeps it.
    if not is_name and (lemma if word.id == 1 else written)[:1].isupper():
        # "Polish", and "Superior" in "the Superior Court", are adjectives to a tagger and names to a reader.
        is_name = word.upos == "ADJ" or not is_common_word(fold(written))
    lemma = lemma if is_name else lemma.lower()
    return Token(written, lemma, word.upos, xpos, start, end, is_name, word.head, word.deprel)
