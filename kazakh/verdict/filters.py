"""The rules that a simplified sentence must pass to become a training pair. They need no model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from math import log

from ..mining.complexity import Lexicon
from ..morphology.closed import FIXED, PREDICATES
from ..morphology.grammar import FINITE
from ..morphology.numerals import numbers_in
from ..settings import FilterSettings
from ..text import is_kazakh, split_sentences, tokens_of
from .invented import made_up_words
from .names import changed_names, swapped_roles
from .polarity import Claims, changed_negations, opposites
from .tokens import Token, forms_of, read


class PairStatus(StrEnum):
    KEPT = "kept"
    REJECTED = "rejected"
    MINED = "mined"


class Flaw(StrEnum):
    """Why a pair is rejected, in the order of the checks. The values are stored, so they never change."""

    EMPTY_REPLY = "empty_reply"
    NOT_KAZAKH = "not_kazakh"
    COPY = "copy"
    TOO_LONG = "too_long"
    REPETITION = "repetition"
    TRUNCATED = "truncated"
    TOO_SHORT = "too_short"
    NUMBER_CHANGED = "number_changed"
    NAME_CHANGED = "name_changed"
    NEGATION_CHANGED = "negation_changed"
    OPPOSITE = "opposite"
    ROLES_SWAPPED = "roles_swapped"
    MADE_UP_WORD = "made_up_word"
    NOT_SIMPLER = "not_simpler"
    MEANING_CHANGED = "meaning_changed"
    PROMPT_TOO_LONG = "prompt_too_long"
    REFUSED = "refused"
    SOURCE_TOO_LONG = "source_too_long"
    CRASHED = "crashed"


@dataclass(frozen=True, slots=True)
class Check:
    flaw: Flaw | None = None
    detail: str = ""
    """The words or numbers at fault."""
    gain: float | None = None
    risk: float = 1.0
    """That it says something false or has lost a main point."""


_CLOSED = re.compile(r"[.!?…][\s»”\"')\]]*$")
_FOREIGN = re.compile(r"(?![\u0400-\u04ff])[^\W\d_]")
_SAID, _DASHES = ("деді", "дейді", "деген", "депті", "сұрады"), ("—", "–", "-")
# Words that agree in this many first letters are taken for forms of one stem.
_ROOT = 3
# Of a fault that the rules miss, for each word form that the source lacks. It makes the mean risk of
# KazSim's kept pairs equal to the share of them that a model, reading them, found at fault.
_RISK_PER_WORD = 0.05


def check_pair(source: str, output: str, lexicon: Lexicon, settings: FilterSettings) -> Check:
    old, new = tokens_of(source.lower()), tokens_of(output.lower())
    if flaw := _flaw_of_form(source, output, old, new, settings):
        return Check(flaw, risk=float(flaw != Flaw.COPY))
    before, after = read(source), read(output)
    if _lost_predicate(before, after):
        return Check(Flaw.TRUNCATED)
    for flaw, words in _changes(source, output, before, after, lexicon):
        if words:
            return Check(flaw, ", ".join(dict.fromkeys(words)))
    gain = log(_burden(source, before) / _burden(output, after))
    risk = 1 - (1 - _RISK_PER_WORD) ** max(len(set(new) - set(old)), 1)
    return Check(None if gain >= settings.min_gain else Flaw.NOT_SIMPLER, gain=gain, risk=risk)


def _changes(
    source: str, output: str, before: Sequence[Token], after: Sequence[Token], lexicon: Lexicon
) -> Iterator[tuple[Flaw, list[str]]]:
    yield Flaw.NUMBER_CHANGED, _changed_numbers(source, output)
    yield Flaw.NAME_CHANGED, changed_names(before, after)
    claims = Claims.of(before), Claims.of(after)
    yield Flaw.NEGATION_CHANGED, changed_negations(*claims)
    yield Flaw.OPPOSITE, opposites(*claims)
    yield Flaw.ROLES_SWAPPED, swapped_roles(before, after)
    yield Flaw.MADE_UP_WORD, made_up_words(before, after, lexicon)


def _burden(text: str, tokens: Sequence[Token]) -> float:
    """Letters in a sentence. A word whose stem is not an everyday one counts twice."""
    return max(sum(len(token.word) * (2 - token.common) for token in tokens), 1) / max(
        len(split_sentences(text)), 1
    )


def _flaw_of_form(
    source: str, output: str, before: list[str], after: list[str], settings: FilterSettings
) -> Flaw | None:
    if not after:
        return Flaw.EMPTY_REPLY
    if not is_kazakh(output, tokens_of(output)) or _adds_foreign_words(before, after):
        return Flaw.NOT_KAZAKH
    if before == after:
        return Flaw.COPY
    if len(output) > settings.max_length * len(source):
        return Flaw.TOO_LONG
    if _repeats(after) > _repeats(before) + 2:
        return Flaw.REPETITION
    if (_CLOSED.search(source) and not _CLOSED.search(output)) or after == before[: len(after)]:
        return Flaw.TRUNCATED
    if len(output) < settings.min_length * len(source):
        return Flaw.TOO_SHORT
    if _lost_ending(before, after) > settings.max_lost_ending:
        return Flaw.TRUNCATED
    return None


def _lost_predicate(before: Sequence[Token], after: Sequence[Token]) -> bool:
    """A Kazakh sentence ends in its predicate, so an output that stops at another word has broken off.

    The speaker may follow "said", and a noun or an adjective is a predicate after a dash, or in place
    of the source's.
    """
    last = after[-1]
    if not before or not _is_predicate(before[-1]) or _is_predicate(last) or forms_of(last, before[-2:]):
        return False
    if any(token.word in _SAID or token.pause[-1:] in _DASHES for token in after[-4:-1]):
        return False
    if forms_of(last, before) or last.word in FIXED or last.reading.last not in ("", "its"):
        return True
    return not any(forms_of(token, before[-3:]) for token in after[-2:-1])


def _is_predicate(token: Token) -> bool:
    finite = token.reading.last in FINITE or token.word.endswith(("сың", "сің", "мын", "мін"))
    return finite or token.word in PREDICATES or token.stem in ("е", "жат")


def _adds_foreign_words(before: list[str], after: list[str]) -> bool:
    """A Latin name may change its ending, so only what comes before a hyphen is compared."""
    heads = {word.partition("-")[0] for word in before}
    return any(_FOREIGN.search(word) and word.partition("-")[0] not in heads for word in after)


def _repeats(words: list[str]) -> int:
    pairs = list(pairwise(words))
    return len(pairs) - len(set(pairs))


def _lost_ending(before: list[str], after: list[str]) -> float:
    """The share of the source that follows its last word with a trace in the output.

    Kazakh puts the main clause last. An output that goes on in words of its own has reworded it, not lost it.
    """
    old, new = [word[:_ROOT] for word in before], [word[:_ROOT] for word in after]
    if before[-1:] == after[-1:]:
        return 0
    left = {root: new.count(root) for root in new}
    last = -1
    for at, root in enumerate(old):
        if left.get(root):
            left[root] -= 1
            last = at
    reworded = next((count for count, root in enumerate(reversed(new)) if root in old), 0)
    return (len(old) - 1 - last - 2 * reworded) / max(len(old), 1)


def _changed_numbers(source: str, output: str) -> list[str]:
    before, after = numbers_in(source), numbers_in(output)
    changed = (before.certain - after.possible) | (after.certain - before.possible)
    return [f"{float(value):.15g}" for value in sorted(changed)]
