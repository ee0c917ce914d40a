"""Numbers that a rewrite invents, loses, or gives another unit, period or bound."""

import re
from functools import lru_cache
from itertools import pairwise

from ..outcomes import Fault, Reason
from .changes import change_of
from .equivalents import Key, implied, keys
from .passage import CACHED_PASSAGES, Passage
from .quantities import TIME_UNITS, UNITS, Bound, Quantity, canonical, quantities

_OPPOSED = {
    (Bound.MORE, Bound.LESS),
    (Bound.LESS, Bound.MORE),
    (Bound.WITHIN, Bound.MORE),
    (Bound.MORE, Bound.WITHIN),
}
_SHIFTED = {(Bound.EXACT, Bound.MORE), (Bound.EXACT, Bound.LESS), (Bound.LESS, Bound.EXACT)}
# Beside one of these, a bare figure may be a limit.
_LIMITS = re.compile(
    r"\b(?:exceed|limit|restrict|threshold|maximum|minimum|cap(?:s|ped)?\b|ceiling|plus|beyond)"
)
_TIMES_OF_DAY = {"morning": "am", "afternoon": "pm", "evening": "pm", "night": "pm"}
# A rewrite may count what its source only lists: "these two ideas".
_COUNTED_FREELY = ("two", "three", "third")


def find_number_fault(source: Passage, rewrite: Passage) -> Fault | None:
    lost, invented = number_changes(source, rewrite)
    if lost or invented:
        return change_of(Reason.NUMBER_CHANGED, [q.text for q in lost], [q.text for q in invented])
    stated = {(q.value, q.unit, q.period, q.bound): (q, keys(q)) for q in quantities(source)}.values()
    for quantity in (q for q in quantities(rewrite) if not q.is_loose):
        own = keys(quantity)
        originals = [q for q, same in stated if same & own]
        if originals and all(_conflict(q, quantity, source, rewrite) for q in originals):
            return Fault(Reason.NUMBER_CHANGED, f"{_describe(originals[0])} became {_describe(quantity)}")
    return None


def number_changes(source: Passage, rewrite: Passage) -> tuple[list[Quantity], list[Quantity]]:
    """The numbers that only the source has, and those that only the rewrite has."""
    lost, invented = _unmatched(source, rewrite), _unmatched(rewrite, source)
    # Even a loose word is a figure when another takes its place before the same word.
    contested = {_counted(source, q) for q in lost} & {_counted(rewrite, q) for q in invented} - {""}
    exchanged = all(any(not q.is_loose and not q.value.isalpha() for q in side) for side in (lost, invented))

    def matters(passage: Passage, quantity: Quantity) -> bool:
        return (
            not _is_casual(quantity)
            or (exchanged and not quantity.is_loose)
            or _counted(passage, quantity) in contested
        )

    return [q for q in lost if matters(source, q)], [q for q in invented if matters(rewrite, q)]


def _is_casual(quantity: Quantity) -> bool:
    return quantity.is_loose or quantity.text.lower() in _COUNTED_FREELY or quantity.value.isalpha()


def _counted(passage: Passage, quantity: Quantity) -> str:
    return quantity.unit or next(
        (word.stem for word in passage.after(quantity.last, 2) if word.is_content), ""
    )


def _unmatched(passage: Passage, other: Passage) -> list[Quantity]:
    if not quantities(passage):
        return []
    said = implied(other).union(*map(keys, quantities(other)), _ratios(other).values())
    ratios = _ratios(passage)
    return [
        q for q in quantities(passage) if said.isdisjoint((*keys(q), ratios.get(q.first), (q.value, q.unit)))
    ]


def _ratios(passage: Passage) -> dict[int, Key]:
    """The value of each "one in four" or "9 out of 10", under the positions of both its numbers."""
    ratios = {}
    for part, whole in pairwise(quantities(passage)):
        linked = passage.forms[part.last + 1 : whole.first] in (("in",), ("out", "of"), ("in", "every"))
        if linked and part.value.isdecimal() and whole.value.isdecimal() and float(whole.value):
            ratios[part.first] = ratios[whole.first] = canonical(float(part.value) / float(whole.value)), ""
    return ratios


def _conflict(original: Quantity, new: Quantity, source: Passage, rewrite: Passage) -> bool:
    bounds = original.bound, new.bound
    said = f"{_sentence(source, original)} {_sentence(rewrite, new)}".lower()
    if (bounds in _OPPOSED and "unless" not in said) or (bounds in _SHIFTED and not _LIMITS.search(said)):
        return True
    if original.period and new.period and original.period != new.period:
        return True
    if original.value != new.value:
        return False
    if original.unit and new.unit:
        return original.unit != new.unit
    # A unit may be said once for several numbers, and an age needs none.
    unit = original.unit or new.unit
    other = rewrite if original.unit else source
    return bool(unit) and unit not in (*TIME_UNITS, "times") and unit not in _units(other)


@lru_cache(CACHED_PASSAGES)
def _units(passage: Passage) -> set[str]:
    shares = {"percent"} if _ratios(passage) else set()
    return (
        shares
        | {quantity.unit for quantity in quantities(passage)}
        | {UNITS.get(form) or _TIMES_OF_DAY.get(form, "") for form in passage.forms}
    )


def _sentence(passage: Passage, quantity: Quantity) -> str:
    return passage.sentences[passage.words[quantity.first].sentence].text


def _describe(quantity: Quantity) -> str:
    bound = "" if quantity.bound is Bound.EXACT else f"{quantity.bound.value} "
    return bound + quantity.text + (f" per {quantity.period}" if quantity.period else "")
