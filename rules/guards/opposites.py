"""A word exchanged for its opposite in the same place."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from ..outcomes import Fault, Reason
from ..sentences import word_set
from .antonyms import Pole, poles
from .negation import NEGATIONS
from .passage import CACHED_PASSAGES, Passage

# "Not cheap" and "less cheap" are sound rewordings of "expensive".
_REVERSERS = NEGATIONS | word_set("less least fewer non hardly rarely lack stop instead out outside")
_MOST_USES_COMPARED = 8
# The likeness at which two places count as one, and its lead over any truer match. Set on the trial split.
_SAME_PLACE = 1.5
_LEAD = 1.0


def find_opposite(source: Passage, rewrite: Passage) -> Fault | None:
    stated, given = _uses(source), _uses(rewrite)
    for (scale, end), places in given.items():
        opposed = stated.get((scale, not end))
        for new in places if opposed else ():
            fit, old = max((_likeness(source, old, rewrite, new), old) for old in opposed or ())
            # Either word may have a truer counterpart, as in a text about both rich and poor.
            rivals = [
                *(_likeness(source, at, rewrite, new) for at in stated.get((scale, end), ())),
                *(_likeness(source, old, rewrite, at) for at in given.get((scale, not end), ())),
            ]
            has_both = (scale, end) in stated or (scale, not end) in given
            is_best = fit >= max(_SAME_PLACE + has_both * _LEAD / 2, max(rivals, default=0) + _LEAD)
            if is_best and _is_reversed(source, old) == _is_reversed(rewrite, new):
                return Fault(Reason.MEANING_CHANGED, f"{source.forms[old]} became {rewrite.forms[new]}")
    return None


@lru_cache(CACHED_PASSAGES)
def _uses(passage: Passage) -> dict[Pole, Sequence[int]]:
    """Where each pole is used, leaving out members of a pair such as "buy and sell"."""
    uses = defaultdict(list)
    for at, form in enumerate(passage.forms):
        for scale, end in poles(form):
            uses[scale, end].append(at)
    return {
        (scale, end): [
            at
            for at in places[:_MOST_USES_COMPARED]
            if not any(
                passage.form(at + step) in ("and", "or")
                and (scale, not end) in poles(passage.form(at + 2 * step))
                for step in ((-1, 1) if (scale, not end) in uses else ())
            )
        ]
        for (scale, end), places in uses.items()
    }


def _likeness(source: Passage, old: int, rewrite: Passage, new: int) -> float:
    """How alike two places are: shared content words near by, and the very same words on each side."""
    sides = sum(source.form(old + step) == rewrite.form(new + step) for step in (-1, 1))
    close = source.neighbours(old, 2) & rewrite.neighbours(new, 2)
    return sides + 0.5 * len(close) + 0.5 * len(source.neighbours(old, 6) & rewrite.neighbours(new, 6))


def _is_reversed(passage: Passage, at: int) -> bool:
    clause = passage.words[at].clause
    return any(word.form in _REVERSERS and word.clause == clause for word in passage.before(at, 6))
