"""Reading which of two versions, A or B, a reply votes for."""

import re

from ..rules.cleaning import clean_reply

_NOUN = r"(?i:version|option|text|rewrite)"
_NOT_A_PAIR = rf"(?!\W*(?:or|and|/)\W*(?:{_NOUN} )?[AB]\b)"
# A bare "A" before a word is most often the article.
_LETTER = rf"(?:{_NOUN} (?=[AB])|(?!A (?!is\b|because\b|as\b|since\b|over\b)\w))([AB])\b{_NOT_A_PAIR}"
_DECLARED = re.compile(
    rf"(?i:\b(?:choice|answer|vote|winner|verdict|decision|pick|(?:better|best)(?: one| version)?)(?: is|:)"
    rf"|\bI(?:'d| would| will)? (?:choose|pick|prefer|select|vote for))\W{{1,6}}{_LETTER}"
)
_ALONE = re.compile(rf"^\W*(?:{_NOUN} )?([AB])[^\w:\n]*$", re.M)
_LEADING = re.compile(r"\A\W*([AB])[.,)] ")
_PRAISED = re.compile(
    rf"(?:^\W*|[.!,] )(?:{_NOUN} )?([AB]) is (?:the |a )?(?:slightly |much |clearly )?"
    r"(?:better|best|more suitable)\b",
    re.M,
)


def read_vote(reply: str) -> int | None:
    """0 for A and 1 for B. None if the reply names neither, or both alike."""
    text = clean_reply(reply, "")
    for pattern in (_DECLARED, _ALONE, _LEADING, _PRAISED):
        if letters := set(pattern.findall(text)):
            return "AB".index(letters.pop()) if len(letters) == 1 else None
    return None
