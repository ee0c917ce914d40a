"""Tokens and n-grams for the metrics that count them."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

import regex
from sacrebleu.metrics.bleu import BLEU

Tokenizer = Literal["13a", "intl"]
"""sacreBLEU's. Published English scores use 13a, which leaves «»—… stuck to words; intl splits them off."""

# With combining marks, such as a stress mark or the vowels of Devanagari and Arabic.
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")


def composed(text: str) -> str:
    """`й` as one character or as two is the same letter."""
    return unicodedata.normalize("NFC", text)


def tokens(text: str, tokenizer: Tokenizer) -> list[str]:
    """Words and punctuation marks, in lower case."""
    return _splitter(tokenizer)(composed(text).lower()).split()


def words(text: str) -> list[str]:
    """Runs of letters and digits in any alphabet, in lower case."""
    return list(_WORD.findall(composed(text).lower()))


def ngrams(units: Sequence[str], order: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(units[start:] for start in range(order)), strict=False))


@cache
def _splitter(tokenizer: Tokenizer) -> Callable[[str], str]:
    split: Callable[[str], str] = BLEU(tokenize=tokenizer).tokenizer
    return split
