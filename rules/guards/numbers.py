"""Numbers that a rewrite invents, loses, or gives another unit, bound or owner."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from ..outcomes import Fault, Reason
from .passage import CACHED_PASSAGES, Passage
from .quantities import TIME_UNITS, UNITS, Bound, Quantity, canonical, quantities
from .roles import Mention, find_swap

# Words that state a number without being one, so that either may stand for the other.
_IMPLIED = {
    word: value
    for value, words in {
        "1": "a an once single each every per only",
        "2": "both twice double doubled doubles pair couple twins twin fortnight duo dual",
        "3": "triple tripled trio thrice trilogy",
        "4": "quadruple quartet",
        "7": "week",
        "10": "decade",
        "12": "noon midday midnight",
        "14": "fortnight",
        "24": "day",
        "100": "century all",
        "1000": "millennium",
        "0": "no none nothing nil",
        "0.5": "halved halve",
    }.items()
    for word in words.split()
}
_IMPLIED_UNITS = {"7": "day", "10": "year", "14": "day", "24": "hour", "1000": "year"}
_YEARS_IN = {"decade": 10, "century": 100}
# A rewrite may count what its source only lists: "these two ideas".
_COUNTED_FREELY = ("two", "three", "third")


def find_number_fault(source: Passage, rewrite: Passage) -> Fault | None:
    stated, given = _by_value(quantities(source)), _by_value(quantities(rewrite))
    lost, invented = number_changes(source, rewrite)
    if lost or invented:
        return _fault(lost, invented)
    for value in filter(stated.__contains__, given):
        originals = list({(q.unit, q.period, q.bound): q for q in stated[value]}.values())
        for quantity in given[value]:
            if not quantity.is_loose and all(_conflict(q, quantity, source, rewrite) for q in originals):
                return Fault(Reason.NUMBER_CHANGED, f"{_describe(originals[0])} became {_describe(quantity)}")
    if swap := find_swap(source, _mentions(source), rewrite, _mentions(rewrite)):
        return Fault(Reason.NUMBER_CHANGED, swap)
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
    values = {value for quantity in quantities(other) for value in _equivalents(quantity)}
    values.update(_ratios(other).values())
    forms, ratios = set(other.forms), _ratios(passage)
    implied = {_IMPLIED[form] for form in forms if form in _IMPLIED}
    return [
        quantity
        for quantity in quantities(passage)
        if values.isdisjoint((*_equivalents(quantity), ratios.get(quantity.first)))
        and not (quantity.value in implied and _may_be_implied(quantity, forms))
    ]


def _ratios(passage: Passage) -> dict[int, str]:
    """The value of each "one in four" or "9 out of 10", under the positions of both its numbers."""
    ratios = {}
    for part, whole in pairwise(quantities(passage)):
        linked = passage.forms[part.last + 1 : whole.first] in (("in",), ("out", "of"), ("in", "every"))
        if linked and part.value.isdecimal() and whole.value.isdecimal() and float(whole.value):
            ratios[part.first] = ratios[whole.first] = canonical(float(part.value) / float(whole.value))
    return ratios


def _may_be_implied(quantity: Quantity, other_forms: set[str]) -> bool:
    if quantity.is_loose:
        return False
    if quantity.value == "100":
        return "all" in other_forms if quantity.unit == "percent" else "century" in other_forms
    if quantity.value == "1":
        return any(UNITS.get(form) == quantity.unit for form in other_forms) or "once" in other_forms
    return _IMPLIED_UNITS.get(quantity.value, quantity.unit) == quantity.unit


def _equivalents(quantity: Quantity) -> Iterator[str]:
    yield quantity.value
    if not quantity.value.replace(".", "", 1).isdecimal():
        return
    value = float(quantity.value)
    if quantity.unit == "percent":
        yield canonical(value / 100)
    if quantity.unit in _YEARS_IN:
        is_ordinal = quantity.text.lower().endswith("century")
        yield canonical((value - is_ordinal) * _YEARS_IN[quantity.unit])
    if quantity.text.endswith("0s") and value < 100:
        yield canonical(1900 + value)


def _conflict(original: Quantity, new: Quantity, source: Passage, rewrite: Passage) -> bool:
    if original.period and new.period and original.period != new.period:
        return True
    if {original.bound, new.bound} == {Bound.MORE, Bound.LESS}:
        return True
    if original.bound is Bound.EXACT and new.bound in (Bound.MORE, Bound.LESS):
        return True
    if original.bound is Bound.LESS and new.bound is Bound.EXACT:
        return True
    if original.unit and new.unit:
        return original.unit != new.unit
    # A unit may be said once for several numbers, and an age needs none.
    unit = original.unit or new.unit
    other = rewrite if original.unit else source
    return bool(unit) and unit not in TIME_UNITS and unit not in _units(other)


@lru_cache(CACHED_PASSAGES)
def _units(passage: Passage) -> set[str]:
    shares = {"percent"} if _ratios(passage) else set()
    return (
        shares
        | {quantity.unit for quantity in quantities(passage)}
        | {UNITS.get(form, "") for form in passage.forms}
    )


def _by_value(found: Iterable[Quantity]) -> dict[str, list[Quantity]]:
    grouped = defaultdict(list)
    for quantity in found:
        grouped[quantity.value].append(quantity)
    return grouped


def _mentions(passage: Passage) -> list[Mention]:
    return [Mention(q.value, q.first, q.last) for q in quantities(passage) if not q.is_loose]


def _describe(quantity: Quantity) -> str:
    bound = "" if quantity.bound is Bound.EXACT else f"{quantity.bound.value} "
    return bound + quantity.text + (f" per {quantity.period}" if quantity.period else "")


def _fault(lost: list[Quantity], invented: list[Quantity]) -> Fault:
    return Fault(Reason.NUMBER_CHANGED, describe_changes([q.text for q in lost], [q.text for q in invented]))


def describe_changes(lost: list[str], added: list[str]) -> str:
    lists = {"lost": lost, "added": added}
    return "; ".join(
        f"{verb} {', '.join(list(dict.fromkeys(items))[:5])}" for verb, items in lists.items() if items
    )
