"""Whether a rewrite has its source's names, and gives each the same part to play."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from ...rules.sentences import word_set
from ..morphology.analysis import readings
from ..morphology.closed import FIXED
from ..morphology.numerals import is_numeral
from .tokens import NAMES, Token, forms_of

_NAME_ENDING = re.compile(r"\w{2,}(?:бай|бек|хан|гүл|жан|нұр|[ое]ва?|ұлы|қызы|стан)")
_CASES = word_set("genitive dative accusative locative ablative instrumental")
_AND = word_set("мен бен пен және")
_TITLES = word_set("хан сұлтан би бай батыр мырза ханым аға апа ата қала ауыл өзен облыс аудан ел")
# Word order is free, so a case ending counts for this many neighbouring words.
_CASE = 4


class _Role(NamedTuple):
    case: str
    before: str
    after: str

    def likeness(self, other: "_Role") -> int:
        return _CASE * (self.case == other.case) + (self.before == other.before) + (self.after == other.after)


def changed_names(source: Sequence[Token], output: Sequence[Token]) -> list[str]:
    """Any word has a capital where a sentence opens, so there a name must look like one, or replace one."""
    lost, added = _unmatched(source, output), _unmatched(output, source)
    return [
        token.written
        for tokens, others in ((lost, added), (added, lost))
        for token in tokens
        if not token.opens or _looks_like_a_name(token) or any(map(token.is_beside, others))
    ]


def swapped_roles(source: Sequence[Token], output: Sequence[Token]) -> list[str]:
    """Two names, each of which has taken the other's case or place. Other nouns must have taken both."""
    roles = list(_shared_roles(source, output))
    for (one, old, new, named), (other, its_old, its_new, also_named) in combinations(roles, 2):
        kept = old.likeness(new) + its_old.likeness(its_new)
        crossed = old.likeness(its_new) + its_old.likeness(new)
        listed = old.case == its_old.case and not {old.after, old.before}.isdisjoint({*_AND, ","})
        if crossed - kept >= (2 if named and also_named else 2 * _CASE + 1) and not listed:
            return [one, other]
    return []


def _is_capitalised(token: Token) -> bool:
    proper = token.written[0].isupper() and len(token.word) > 1 and not (token.opens and token.common)
    return proper and token.word not in FIXED and not is_numeral(token.word)


def _unmatched(tokens: Sequence[Token], others: Sequence[Token]) -> list[Token]:
    parts = {part for other in others for part in (other.word.replace("-", ""), *other.word.split("-"))}
    return [
        token
        for token in tokens
        if _is_capitalised(token) and not forms_of(token, others) and not _is_among(token.stem, parts)
    ]


def _is_among(stem: str, words: set[str]) -> bool:
    """A long name's last letter may be voiced, or be a suffix that was misread."""
    head = stem.partition("-")[0]
    start = head[:-1] if len(head) > 4 or head.endswith(("қ", "к", "п")) else head
    return any(word.startswith(start) for word in words)


def _looks_like_a_name(token: Token) -> bool:
    return token.written.isupper() or any(
        stem in NAMES or _NAME_ENDING.fullmatch(stem) for stem in token.stems
    )


def _shared_roles(
    source: Sequence[Token], output: Sequence[Token]
) -> Iterator[tuple[str, _Role, _Role, bool]]:
    """For each noun that both texts have once: its two roles, and whether it is a name."""
    for at, token in enumerate(source):
        named = _is_capitalised(token)
        if token.word in FIXED or (token.reading.verb and not named):
            continue
        places = [place for place, other in enumerate(output) if token.is_like(other)]
        if len(places) == 1 and sum(map(token.is_like, source)) == 1:
            other = output[places[0]]
            stem = token.stem if token.word == other.word else max(token.stems & other.stems, key=len)
            named = named or _is_capitalised(other)
            yield token.written, _role(source, at, stem), _role(output, places[0], stem), named


def _role(tokens: Sequence[Token], at: int, stem: str) -> _Role:
    """A name's case may be on the title after it, or on the last name of a list."""
    token, rest = tokens[at], tokens[at + 1 : at + 3]
    case = _case(token, stem)
    if not case and rest and token.written[0].isupper():
        if rest[0].stem in _TITLES and not token.pause:
            case = _case(rest[0], rest[0].stem)
        elif rest[0].word in _AND:
            case = _case(rest[-1], rest[-1].stem)
    before = tokens[at - 1].pause[-1:] or tokens[at - 1].word[:4] if at else ""
    return _Role(case, before, token.pause[:1] or (rest[0].word[:4] if rest else ""))


def _case(token: Token, stem: str) -> str:
    ways = [way for found, way in readings(token.word) if found.rstrip("-") == stem and not way.verb]
    case = max(ways, key=lambda way: way.probability, default=token.reading).last.partition(" ")[0]
    return case if case in _CASES else ""
