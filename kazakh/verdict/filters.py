"""The checks that a simplified sentence must pass to become a training pair. Meaning is judged elsewhere."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from ..mining.complexity import Lexicon, simplicity_gain
from ..morphology.analysis import analyse, readings
from ..morphology.closed import PREDICATES
from ..morphology.grammar import FINITE
from ..morphology.numerals import is_numeral, numbers_in
from ..settings import FilterSettings
from ..text import is_kazakh, tokens_of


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
    NOT_SIMPLER = "not_simpler"
    MEANING_CHANGED = "meaning_changed"
    PROMPT_TOO_LONG = "prompt_too_long"
    CRASHED = "crashed"


@dataclass(frozen=True, slots=True)
class Check:
    flaw: Flaw | None = None
    detail: str = ""
    """The numbers or names at fault."""
    gain: float | None = None


_CLOSED = re.compile(r"[.!?…][\s»”\"')\]]*$")
_OPENING = re.compile(r"(?:^|[.!?…:«“\"(—–]|\s-)[^\w]*([^\W_]+(?:-[^\W_]+)*)")
_FOREIGN = re.compile(r"(?![\u0400-\u04ff])[^\W\d_]")
# Words that agree in this many first letters are taken for forms of one stem.
_ROOT = 3


def check_pair(source: str, output: str, lexicon: Lexicon, settings: FilterSettings) -> Check:
    before, after = tokens_of(source.lower()), tokens_of(output.lower())
    if flaw := _flaw_of_form(source, output, before, after, settings):
        return Check(flaw)
    if changed := _changed_numbers(source, output):
        return Check(Flaw.NUMBER_CHANGED, changed)
    if changed := ", ".join([*_lost_names(source, after, lexicon), *_lost_names(output, before, lexicon)]):
        return Check(Flaw.NAME_CHANGED, changed)
    gain = simplicity_gain(source, output, lexicon)
    return Check(None if gain >= settings.min_gain else Flaw.NOT_SIMPLER, gain=gain)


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
    if _lost_ending(before, after) > settings.max_lost_ending or _lost_predicate(before, after):
        return Flaw.TRUNCATED
    return None


def _lost_predicate(before: list[str], after: list[str]) -> bool:
    """A Kazakh sentence ends in its predicate, so an output that stops at another word has broken off."""
    ends_alike = after[-1][:_ROOT] in {word[:_ROOT] for word in before[-2:]}
    return bool(before) and _is_predicate(before[-1]) and not ends_alike and not _is_predicate(after[-1])


def _is_predicate(word: str) -> bool:
    finite = (reading.last in FINITE for _, reading in readings(word))
    return word in PREDICATES or any(finite)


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


def _changed_numbers(source: str, output: str) -> str:
    before, after = numbers_in(source), numbers_in(output)
    changed = (before.certain - after.possible) | (after.certain - before.possible)
    return ", ".join(f"{float(value):.15g}" for value in sorted(changed))


def _lost_names(text: str, other: list[str], lexicon: Lexicon) -> Iterator[str]:
    """A capital where a sentence opens is a name only if the corpus knows it for one."""
    openers = set(_OPENING.findall(text))
    parts = {part for word in other for part in word.split("-")}
    for token in dict.fromkeys(tokens_of(text)):
        word = token.lower()
        if token[0].isupper() and len(token) > 1 and not is_numeral(word):
            stem = analyse(word, lexicon.stems).stem
            if (token not in openers or stem in lexicon.names) and not _is_among(stem, parts):
                yield token


def _is_among(stem: str, words: set[str]) -> bool:
    """A long name's last letter may be voiced, or be a suffix that was misread."""
    head = stem.partition("-")[0]
    start = head[:-1] if len(head) > 4 or head.endswith(("қ", "к", "п")) else head
    return any(word.startswith(start) for word in words)
