"""Which words are opposites: by a table of scales, or by a negative affix."""

from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files

from ..lexicon import CACHED_WORDS, lemmas, zipf
from ..sentences import word_set

Pole = tuple[str, bool]
"""A scale, and one of its two ends."""

_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non")
_NOT_NEGATIVE = word_set(
    """inside income indeed indoor indoors inland inner insight intake intense information informed import
    invaluable inflammable discover discovered discovery disease display discount dissolve disclose
    unless until uncover uncovered unveil unveiled unfold priceless countless regardless"""
)


def are_opposite(one: str, other: str) -> bool:
    return any((scale, not end) in poles(other) for scale, end in poles(one))


@lru_cache(CACHED_WORDS)
def poles(form: str) -> tuple[Pole, ...]:
    if not form.isalpha():
        return ()
    known = _scales()
    bases = [form] if form in known else sorted({*lemmas(form).values(), form.removesuffix("ly")})
    found = [pole for base in bases for pole in known.get(base, ())]
    positive = positive_of(form)
    root = (positive or form).removesuffix("ful")
    if len(root) > 3:
        found.append((lemmas(root).get("VERB", root), not positive))
    return tuple(dict.fromkeys(found))


@lru_cache(CACHED_WORDS)
def positive_of(form: str) -> str:
    """The "happy" of "unhappy"; empty for a word with no negative affix."""
    if form in _NOT_NEGATIVE:
        return ""
    if form.endswith("less") and len(form) > 6:
        return form.removesuffix("less")
    for prefix in _NEGATIVE_PREFIXES:
        rest = form.removeprefix(prefix)
        # On a verb, in- means "into": "inform", "impress".
        negates = rest != form and (prefix[0] != "i" or "VERB" not in lemmas(form))
        if negates and len(rest) > 3 and zipf(rest) > 2.5 and lemmas(rest):
            return rest
    return ""


@cache
def _scales() -> dict[str, list[Pole]]:
    found = defaultdict(list)
    for line in files(__package__).joinpath("antonyms.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            for end, words in zip((True, False), line.split("|"), strict=True):
                for word in words.split():
                    found[word].append((line, end))
    return dict(found)
