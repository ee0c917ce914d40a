"""Whether a rewrite denies what its source says, by a negation or by a word of the opposite sense."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...rules.sentences import word_set
from ..morphology.closed import AUXILIARY_VERBS, CONJUNCTIONS
from .tokens import Token, forms_of, surplus

_NOT = re.compile(r"емес(?:п[іе]\w*|с[іе]\w*|т[іе]\w*)?|емей|жоқ(?:п[ыа]\w*|сы\w*|ты\w*)?")
_WITHOUT = re.compile(r"(\w{2,}?)с[ыі]з(?:д[ыіае]\w*)?")
_QUESTION, _ONLY = word_set("па пе"), word_set("ғана қана")
# The last suffixes of converbs and participles.
_ASIDES = {"present", "ablative", "perfect", "habitual", "negative future"}
# Words that can say what a negation said: "жетіспеді", was lacking, is "аз еді", was few.
_LACKING = word_set(
    """аз сирек тапшы бос қиын жасырын құпия тыйым түгіл орнына бөлек тоқтат тый ұмыт жасыр
    айырыл таусыл жоғал жоғалт"""
)


def _read_senses() -> dict[tuple[str, bool], set[int]]:
    """A line's number stands for the sense on its left, and its negative for the sense on its right."""
    senses = defaultdict(set)
    lines = Path(__file__).with_name("opposites.txt").read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(lines[1:], 1):
        for sense, side in zip((number, -number), line.split("|"), strict=True):
            for stem in side.split():
                senses[stem.rstrip("-"), stem.endswith("-")].add(sense)
    return dict(senses)


_SENSES = _read_senses()


@dataclass(frozen=True, slots=True)
class Negation:
    marker: Token
    denied: tuple[Token, ...]
    firm: bool
    """It denies a clause. The others are asides, which a simplification may leave out."""
    rhetorical: bool = False
    """As in "is it not?", "not only" and "if not", for "or", which deny nothing."""


@dataclass(frozen=True, slots=True)
class Claims:
    """A text's words, and which of them it denies."""

    tokens: Sequence[Token]
    negations: Sequence[Negation]
    affirmed: Sequence[Token]

    @classmethod
    def of(cls, tokens: Sequence[Token]) -> "Claims":
        negations = list(_negations(tokens))
        denied = {token.place for each in negations if not each.rhetorical for token in each.denied}
        return cls(tokens, negations, [token for token in tokens if token.place not in denied])


def changed_negations(source: Claims, output: Claims) -> list[str]:
    """The words whose negation the other text lacks, in any wording."""
    lost, added = list(source.negations), list(output.negations)
    for same in (True, False):
        for old in sorted(lost, key=lambda each: not each.firm):
            fits = [new for new in added if _is_same(old, new) == same]
            if fits := fits if same else [new for new in fits if _is_reworded(old, new, source, output)]:
                lost.remove(old)
                added.remove(min(fits, key=lambda new: abs(new.marker.place - old.marker.place)))
    changed = [each for each in lost if _matters(each, source, output)]
    changed += [each for each in added if _matters(each, output, source)]
    return [each.denied[0].written for each in changed]


def opposites(source: Claims, output: Claims) -> list[str]:
    """The source's words in whose place the output has one of the contrary sense."""
    found = []
    for new in filter(_senses, output.affirmed):
        alike = (old for old in source.tokens if new.is_like(old) or _senses(old) & _senses(new))
        support = max((_closeness(old, new) for old in alike), default=0)
        for old in source.affirmed:
            if _is_opposite(old, new) and (closeness := _closeness(old, new)) > support:
                kept = (each for each in output.tokens if old.is_like(each) or _senses(old) & _senses(each))
                if all(_closeness(old, each) < closeness for each in kept):
                    found.append(old.written)
    return found


def _closeness(old: Token, new: Token) -> float:
    """The next word counts double, as it is the one that a modifier describes."""
    return sum(1 + (side > 0) for side, _ in old.around & new.around) + 1 - abs(old.place - new.place)


def _negations(tokens: Sequence[Token]) -> Iterator[Negation]:
    for at, token in enumerate(tokens):
        before = tokens[at - 1] if at and not tokens[at - 1].pause else None
        after = tokens[at + 1].word if at + 1 < len(tokens) else ""
        names = token.reading.names
        if _NOT.fullmatch(token.word):
            rhetorical = before is None or before.word in _ONLY or after in _QUESTION
            yield Negation(token, (before or token,), not rhetorical, rhetorical)
        elif _is_negative_verb(names, bool(token.pause) or after == "деп"):
            # An auxiliary denies the verb before it: "келе алмады", could not come.
            main = [before] if before and before.reading.verb and token.stem in AUXILIARY_VERBS else []
            aside = names[-1] in _ASIDES
            firm = token.closes or after in ("еді", "екен") or not aside
            yield Negation(token, (token, *main), firm, rhetorical=token.word in CONJUNCTIONS)
        elif _WITHOUT.fullmatch(token.word) and _is_privative(token):
            yield Negation(token, (token,), firm=False)


def _is_negative_verb(names: Sequence[str], may_command: bool) -> bool:
    """The same suffix makes nouns: "басқарма" is a board, and "басқармасы" its board."""
    if "negative" not in names:
        return False
    rest = tuple(names[names.index("negative") + 1 :])
    return rest[:2] != ("negative future", "its") if rest else may_command


def _is_privative(token: Token) -> bool:
    """The same letters say "you" on a verb, and "әлсіз", weak, is a word with opposites of its own."""
    whole = (token.word, False) in _SENSES or (token.common and token.stem == token.word)
    return not whole and not (token.common and token.reading.verb)


def _is_same(old: Negation, new: Negation) -> bool:
    return any(forms_of(token, new.denied) for token in old.denied)


def _is_reworded(old: Negation, new: Negation, source: Claims, output: Claims) -> bool:
    """Not if it has moved from one word to another, or from an aside to the main verb."""
    moved = _is_affirmed(old, source, output) + _is_affirmed(new, output, source)
    if old.firm and new.firm:
        return moved < 2 and old.marker.is_near(new.marker)
    last = 1 in (old.marker.place, new.marker.place)
    return not moved and (old.marker.is_beside if last else old.marker.is_near)(new.marker)


def _is_affirmed(negation: Negation, own: Claims, other: Claims) -> bool:
    """The verb "be" is in too many clauses to count, unless it is in this one."""
    return any(
        len(forms := _holding(token, other.affirmed)) > len(_holding(token, own.affirmed))
        and (token.stem != "бол" or any(map(token.is_beside, forms)))
        for token in negation.denied
    )


def _holding(token: Token, among: Sequence[Token]) -> list[Token]:
    """Its forms, or for "пайдасыз", useless, those of "пайда" and "пайдалы"."""
    if without := _WITHOUT.fullmatch(token.word):
        having = re.compile(f"{without[1]}(?:[лдт][ыі]\\w*|[мбп]ен)?")
        return [other for other in among if having.fullmatch(other.word)]
    return forms_of(token, among)


def _matters(negation: Negation, own: Claims, other: Claims) -> bool:
    """Of one that the other text has no negation for. A minor clause may come or go whole."""
    if negation.rhetorical:
        return False
    marker, new = negation.marker, surplus(other.affirmed, own.tokens)
    if any(_is_opposite(token, each) for token in negation.denied for each in new):
        return False
    if _is_affirmed(negation, own, other):
        return True
    if not negation.firm or any(each.stem in _LACKING and each.is_near(marker) for each in new):
        return False
    replaced = any(each.reading.verb and each.is_beside(token) for each in new for token in negation.denied)
    return marker.closes or replaced or bool(_NOT.fullmatch(marker.word))


def _senses(token: Token) -> set[int]:
    return _SENSES.get((token.word, False)) or _SENSES.get((token.stem, token.reading.verb), set())


def _is_opposite(one: Token, other: Token) -> bool:
    return any(-sense in _senses(other) for sense in _senses(one)) and one.is_near(other)
