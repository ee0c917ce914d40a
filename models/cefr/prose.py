"""A text as the built-in classifier reads it: its distinct sentences, with the typography taken off."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from ...rules.analyser import analyse
from ...rules.lexicon import fold, is_common_word
from ...rules.sentences import split_sentences
from ...rules.tokens import Token

Words = tuple[Token, ...]
"""One sentence's tokens."""

# A paragraph of the kind that is rewritten, and the size of the passages that the weights are fitted on.
WINDOW_TOKENS = 110
LONGEST_HEADING_WORDS = 12

_BLOCK_BREAK = re.compile(r"\n[^\S\n]*\n")
_LIST_MARKER = re.compile(r"^[^\S\n]*(?:[-*•]|\d{1,2}[.)])[^\S\n]+", re.MULTILINE)
_APOSTROPHE = re.compile(r"[’‘`´]")
_DETACHED_CLITIC = re.compile(r" (?=(?:n't|'(?:s|re|ve|ll|d|m))\b(?!'))")
# Treebank brackets, footnote marks, quotes, dashes, Markdown, and characters that print nothing.
_DECORATION = re.compile(r"""-[LR][RS]B-|\[\d{1,3}\]|[-‐–—"“”„«»*_#>|]|(?<!\w)'|'(?!\w)""")
_INVISIBLE = re.compile("[\ufeff\u00ad\u200b-\u200f\u2060]")
_SHOUTING = re.compile(r"\b[A-Z][A-Z']*\b(?:[,:]? [A-Z][A-Z']*\b)+|\b[A-Z]{5,}\b")
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_ENDED = re.compile(r"[.!?]\)?$")


def read(text: str) -> list[Words]:
    """Each sentence once, so that saying a thing twice changes nothing."""
    distinct: dict[tuple[str, ...], Words] = {}
    for sentence in analyse(plain(text)):
        if words := tuple(token.text.lower() for token in sentence.tokens if token.is_word):
            distinct.setdefault(words, sentence.tokens)
    return list(distinct.values())


def windows(sentences: list[Words]) -> list[list[Words]]:
    """Runs of whole sentences, of about equal size, that cover the text."""
    total = sum(map(len, sentences))
    count = max(round(total / WINDOW_TOKENS), 1)
    runs: dict[int, list[Words]] = {}
    seen = 0
    for sentence in sentences:
        runs.setdefault((seen + len(sentence) // 2) * count // total, []).append(sentence)
        seen += len(sentence)
    return list(runs.values())


def plain(text: str) -> str:
    """The words and their punctuation. The only layout that survives is the break between a list's items."""
    text = _APOSTROPHE.sub("'", _INVISIBLE.sub("", text))
    text = unicodedata.normalize("NFKC", text).replace("\r\n", "\n")
    items = _LIST_MARKER.split(text)
    # One marker alone is more likely a dash or a number that wrapping put at the start of a line.
    return "\n\n".join(" ".join(_blocks(item)) for item in (items if len(items) > 2 else [text]))


def _blocks(text: str) -> Iterator[str]:
    blocks = [block for block in _undecorated(_BLOCK_BREAK.split(text)) if block]
    for index, block in enumerate(blocks, 1):
        short = block.count(" ") < LONGEST_HEADING_WORDS
        if short and index < len(blocks) and not _ENDED.search(block):
            yield _natural_case(block)
        else:
            yield _SHOUTING.sub(lambda match: _natural_case(match[0]), block)


def _undecorated(blocks: Iterable[str]) -> Iterator[str]:
    for block in blocks:
        joined = _DETACHED_CLITIC.sub("", " ".join(block.split()))
        yield " ".join(_DECORATION.sub(" ", " ".join(split_sentences(joined))).split())


def _natural_case(text: str) -> str:
    """Capitals for the first word and for what can only be a name, whatever the case was."""

    def recase(match: re.Match[str]) -> str:
        ordinary = match.start() > 0 and is_common_word(fold(match[0]).partition("'")[0])
        return match[0].lower() if ordinary else match[0].capitalize()

    return _WORD.sub(recase, text)
