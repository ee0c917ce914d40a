"""The same quantity in other words: "two weeks" and "a fortnight", "twice a year" and "every six months"."""

import re
from functools import lru_cache

from .passage import CACHED_PASSAGES, Passage
from .quantities import UNITS, Quantity, canonical

# Each unit as a multiple of the first of its kind. A month is no exact number of days.
_SCALES = (
    {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800},
    {"month": 1, "year": 12, "decade": 120, "century": 1200},
    {"mcg": 1, "mg": 10**3, "g": 10**6, "kg": 10**9},
    {"ml": 1, "litre": 1000},
    {"mm": 1, "cm": 10, "m": 10**3, "km": 10**6},
)
_SIZES = {unit: (size, next(iter(scale))) for scale in _SCALES for unit, size in scale.items()}
# Words that state a quantity without being one. With no unit, they may count anything.
_STATED_BY = {
    "1 times": "once single",
    "2": "both pair couple twin twins duo dual",
    "2 times": "double doubled doubles doubling biannual biannually semiannual semiannually",
    "3": "trio trilogy triplets",
    "3 times": "triple tripled triples tripling treble trebled",
    "4": "quartet",
    "4 times": "quadruple quadrupled quarterly",
    "12": "noon midday midnight",
    "0": "no none nothing nil free freezing",
    "0.5": "halve halved halves halving",
    "100 percent": "all every everyone whole full fully completely",
    "2 week": "fortnight fortnightly biweekly",
    "3 month": "quarter quarterly",
    "6 month": "biannual biannually semiannual semiannually",
    "2 year": "biennial biennially",
    "100 year": "centenary centennial",
    "1000 year": "millennium",
}
_SHARES = {"half": 0.5, "quarter of": 0.25, "other": 2, "alternate": 2}
_UNCOUNTED = re.compile(rf"(?:\b({'|'.join(_SHARES)}) (?:an? )?)?\b([a-z]+)( and a half)?")
_CLOCK = re.compile(r"(\d\d?)(?:[:.](\d\d))?")

Key = tuple[str, str]
"""A canonical value, and its unit if that has to agree."""


def keys(quantity: Quantity) -> set[Key]:
    """Two quantities are the same if they share one."""
    found = {(quantity.value, ""), *_clock(quantity)}
    if not quantity.value.replace(".", "", 1).isdecimal():
        return found
    value = float(quantity.value)
    found |= _measure(value, quantity.unit)
    if quantity.unit == "times" and value:
        found |= _measure(1 / value, quantity.period) | {(quantity.value, "times")}
    if quantity.unit == "percent":
        found |= {(canonical(value / 100), ""), (quantity.value, "percent")}
    if quantity.text.lower().endswith("century"):
        found.add((canonical(100 * (value - 1)), ""))
    if quantity.text.endswith("0s") and value < 100:
        found.add((canonical(1900 + value), ""))
    if re.fullmatch(r"[\d.]+m", quantity.text):
        found.add((canonical(value * 10**6), ""))
    return found


@lru_cache(CACHED_PASSAGES)
def implied(passage: Passage) -> set[Key]:
    """What a text says with no number: "a fortnight", "half an hour", "every other day"."""
    found: set[Key] = set()
    for stated, words in _STATED_BY.items():
        if not set(words.split()).isdisjoint(passage.forms):
            value, _, unit = stated.partition(" ")
            found |= _measure(float(value), unit) or {(value, unit)}
    for share, word, and_a_half in _UNCOUNTED.findall(" ".join(passage.forms)):
        # A plural is counted by the number before it, or is vague.
        if word in UNITS and (share or not word.endswith("s")):
            count = _SHARES.get(share, 1) + bool(and_a_half) / 2
            found |= _measure(count, UNITS[word]) or {(canonical(count), UNITS[word])}
    return found


def _measure(value: float, unit: str) -> set[Key]:
    return {(canonical(value * _SIZES[unit][0]), _SIZES[unit][1])} if unit in _SIZES else set()


def _clock(quantity: Quantity) -> set[Key]:
    written = _CLOCK.match(quantity.text) or _CLOCK.fullmatch(quantity.value)
    if not written or not (quantity.unit in ("am", "pm") or ":" in quantity.text):
        return set()
    hour = int(written[1]) % 12 + 12 * (quantity.unit == "pm") if quantity.unit else int(written[1])
    return {(f"{hour}:{written[2] or '00'}", "clock")}
