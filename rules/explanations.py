"""The terms that a sentence explains, and so teaches its reader."""

import re
from collections.abc import Iterator, Sequence

from .lexicon import fold
from .sentences import word_set
from .tokens import Token

# A sentence is matched as one letter for each token: N a noun, J what can stand before one, and so on.
_BY_WORD = {
    **dict.fromkeys(("a", "an"), "a"),
    **dict.fromkeys(("is", "are"), "b"),
    **dict.fromkeys(("means", "mean"), "m"),
    **dict.fromkeys(("called", "call"), "c"),
    **dict.fromkeys(("which", "this", "these", "that"), "w"),
    **dict.fromkeys("–—:", "-"),
    **dict.fromkeys("\"“”‘’'", '"'),
    **{"the": "t", "or": "o", "known": "k", "as": "s", "when": "h", ",": ",", "(": "(", ")": ")", ".": "."},
}
_BY_TAG = {"NOUN": "N", "ADJ": "J", "PROPN": "P", "NUM": "9", "CCONJ": "&", "PRON": "p"}
# "Corrosion is a big problem" has the form of a definition, and defines nothing.
_VERDICTS = word_set("problem issue risk danger cause reason result part must priority challenge factor")
_TERM = '"?(?P<term>J?N{1,3}|[Jx])"?'
_NOUN = '"?(?P<term>N{1,2})"?'
_REST = "(?:(?!&[at])[^,().-])*"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_TERM}\((?P<gloss>[^9P()][^()]*)\)",  # a lease (a contract)
        rf"(?P<gloss>[NJx]{{1,3}})\({_NOUN}\)",  # a contract (lease)
        # a lease, a kind of contract. Lists, and openers such as "For instance,", look much the same.
        rf"(?<![,N])(?<!,[at])(?<!^x){_NOUN}[,-](?P<gloss>(?:(?:a|o[JN]|wba?)J*N|wm){_REST})(?!,[&o])[,.-]",
        rf"(?P<gloss>[^c]*)(?:c[pw]?|ks)[at]?{_TERM}",  # a contract called a lease
        rf"^[at]?{_TERM}m(?!w)(?P<gloss>{_REST})",  # "Liable" means responsible
        rf"^a?{_NOUN}b(?P<gloss>(?:h|a?J*N|tN){_REST})",  # A lease is a contract
    )
]
_LONGEST_SENTENCE = 100


def explanations(tokens: Sequence[Token]) -> Iterator[tuple[Sequence[Token], Sequence[Token]]]:
    """Each term with its gloss."""
    shape = "".join(map(_letter, tokens[:_LONGEST_SENTENCE]))
    for form in _FORMS:
        for match in form.finditer(shape):
            term, gloss = (tokens[slice(*match.span(part))] for part in ("term", "gloss"))
            head = next((token.lemma for token in gloss if token.upos == "NOUN"), None)
            if head not in _VERDICTS:
                yield term, gloss


def _letter(token: Token) -> str:
    return _BY_WORD.get(fold(token.text)) or _BY_TAG.get(token.upos, "x")
