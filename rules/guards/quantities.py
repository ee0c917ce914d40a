"""Reading the numbers of a text, in digits or words, with their units and bounds."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from ..lexicon import NUMBER_WORDS, SCALES
from ..sentences import word_set
from .passage import CACHED_PASSAGES, Passage


class Bound(Enum):
    EXACT = "exactly"
    ABOUT = "about"
    MORE = "more than"
    LESS = "less than"
    WITHIN = "within"


@dataclass(frozen=True, slots=True)
class Quantity:
    value: str
    """Canonical, so that "6 million", "six million" and "6,000,000" are equal."""
    text: str
    first: int
    last: int
    unit: str
    period: str
    """The "day" of "5 mg a day"."""
    bound: Bound
    is_loose: bool
    """A word such as "one" or "second", which often counts nothing."""


def _table(groups: str) -> dict[str, str]:
    """Maps each spelling to the first of its comma-separated group."""
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


CURRENCIES = _table(
    "dollar dollars $ usd, pound pounds £ gbp lb lbs, euro euros € eur, yen ¥, cent cents, pence p"
)
TIME_UNITS = _table(
    """second seconds sec, minute minutes min mins, hour hours h hr hrs hourly, day days daily,
    week weeks weekly, month months monthly, year years yearly annually annual annum, decade decades,
    century centuries"""
)
UNITS = {
    **CURRENCIES,
    **TIME_UNITS,
    **_table(
        """percent % pc, mcg µg μg microgram micrograms, mg milligram milligrams, g gram grams,
        kg kilogram kilograms kilo kilos, ton tons tonne tonnes, ounce ounces oz, ml millilitre millilitres
        milliliter milliliters, litre litres liter liters l, gallon gallons, mm millimetre millimetres
        millimeter millimeters, cm centimetre centimetres centimeter centimeters, m metre metres meter meters,
        km kilometre kilometres kilometer kilometers kph, mile miles mi mph, foot feet ft, inch inches,
        yard yards, acre acres, hectare hectares ha, celsius c centigrade, fahrenheit f, kb kilobytes,
        mb megabytes, gb gigabytes, tb terabytes, watt watts w, kw kilowatts, mw megawatts, gw gigawatts,
        volt volts, times fold, am, pm, bc bce, ad ce"""
    ),
}
_ORDINALS = {
    **{"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12},
    **{re.sub("y$", "ie", word) + "th": value for word, value in NUMBER_WORDS.items()},
}
_FRACTIONS = {
    "half": 2,
    "quarter": 4,
    "quarters": 4,
    "third": 3,
    "thirds": 3,
    "fifth": 5,
    "fifths": 5,
    "tenth": 10,
}
_VAGUE = {"dozens", *(scale + "s" for scale in SCALES)}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "bn": 10**9, "b": 10**9, "tn": 10**12}
_MULTIPLES = {"twice": 2, "thrice": 3, **{word + "fold": value for word, value in NUMBER_WORDS.items()}}
_STARTERS = frozenset({*NUMBER_WORDS, *_MULTIPLES, *_ORDINALS, *_VAGUE, "half", "quarter", "dozen"})
_DIGITS = re.compile(r"(\d{1,3}(?:,\d{3}){1,6}(?:\.\d{1,12})?|\d{1,24}(?:\.\d{1,12})?)°?([^\W\d_]*)")
_UNIT_FILLERS = word_set("- ° degrees degree square sq cubic more extra us full whole per")
_BOUND_WORDS = {
    Bound.MORE: "(?:more|greater|higher|bigger|larger|longer|older|taller|heavier|faster|wider|later) than"
    "|over|above|at least|exceed(?:s|ed|ing)?|excess of|minimum(?: of)?|upwards of|beyond",
    Bound.LESS: "(?:less|fewer|lower|smaller|shorter|younger|lighter|slower|closer|earlier) than"
    "|under|below|up to|at most|maximum(?: of)?",
    Bound.WITHIN: "within|inside",
    Bound.ABOUT: "about|around|approximately|roughly|nearly|almost|some|estimated"
    "|close to|only|just|as \\w+ as",
}
_BOUND_BEFORE = {
    bound: re.compile(rf"\b(?:{words})(?: an?| the age of| us)?$") for bound, words in _BOUND_WORDS.items()
}
_RISES_TO = re.compile(r"\b(?:go(?:es|ne|ing)?|went|adds?|added|puts?|moved?) up to$")
_BOUND_AFTER = {
    **dict.fromkeys(word_set("more several over above older higher longer"), Bound.MORE),
    **dict.fromkeys(word_set("less fewer under below younger lower"), Bound.LESS),
}
_REVERSED = {Bound.MORE: Bound.LESS, Bound.LESS: Bound.MORE}


@lru_cache(CACHED_PASSAGES)
def quantities(passage: Passage) -> tuple[Quantity, ...]:
    found: list[Quantity] = []
    for at, form in enumerate(passage.forms):
        if (form in _STARTERS or form[:1].isdigit()) and not (found and at <= found[-1].last):
            found.append(_read_quantity(passage, at))
    return tuple(found)


def canonical(value: float) -> str:
    return f"{value:.15g}"


def _read_quantity(passage: Passage, first: int) -> Quantity:
    form = passage.forms[first]
    currency = CURRENCIES.get(passage.form(first - 1), "") if not passage.form(first - 1).isalpha() else ""
    read = _read_digits if form[0].isdigit() else _read_words
    value, last, unit = read(passage, first, bool(currency))
    start = first - bool(currency)
    unit, end = (currency or unit, last) if currency or unit else _unit_after(passage, last)
    is_word = form in ("first", "second", "half", "quarter") or (form == "one" and unit in ("", "day"))
    is_loose = first == last and (is_word or _is_in_a_name(passage, first))
    return Quantity(
        value,
        passage.written(start, end),
        start,
        end,
        unit,
        _period(passage, end),
        _bound(passage, start, end),
        is_loose,
    )


def _is_in_a_name(passage: Passage, at: int) -> bool:
    """As in "the Seven Summits"."""
    following = passage.after(at, 1)
    is_capital = passage.words[at].token.text[0].isupper() and bool(passage.before(at, 1))
    return is_capital and any(word.token.is_name for word in following)


def _read_digits(passage: Passage, at: int, is_money: bool) -> tuple[str, int, str]:
    """The value, its last position, and any unit written onto the digits."""
    form = passage.forms[at]
    match = _DIGITS.fullmatch(re.sub(r"[:.]00(?=[ap]m$)|:00$", "", form))
    if not match:
        return {"1/2": "0.5", "1/4": "0.25", "3/4": "0.75"}.get(form, form), at, ""
    digits, suffix = match.groups()
    if len(digits) > 15 and digits.isdigit():
        return digits, at, ""
    value = float(digits.replace(",", ""))
    dash = passage.form(at - 1) in ("-", "–", "−")
    year = passage.form(at - 2)
    if dash and len(digits) == 2 and re.fullmatch(r"[12]\d{3}", year) and value > int(year) % 100:
        value += int(year) // 100 * 100
    elif (dash and _is_minus(passage, at - 1)) or passage.form(at - 1) == "minus":
        value = -value
    elif suffix == "" and passage.form(at - 1) == "." and _is_minus(passage, at - 1):
        value /= 10 ** len(digits)
    counts_things = any(word.token.xpos == "NNS" or word.form in UNITS for word in passage.after(at, 1))
    if suffix in _SHORT_SCALES and (is_money or suffix not in ("m", "b") or counts_things):
        value, suffix = value * _SHORT_SCALES[suffix], ""
    while (scale := passage.form(at + 1)) in SCALES or scale == "bn":
        value, at = value * SCALES.get(scale, 10**9), at + 1
    return canonical(value), at, UNITS.get(suffix, "")


def _is_minus(passage: Passage, at: int) -> bool:
    """Whether a mark clings to the digits after it and to nothing before."""
    mark = passage.words[at].token
    return passage.text[mark.end].isdigit() and passage.text[mark.start - 1 : mark.start] in ("", " ", "(")


def _read_words(passage: Passage, at: int, _is_money: bool) -> tuple[str, int, str]:
    form = passage.forms[at]
    if form in _MULTIPLES:
        return canonical(_MULTIPLES[form]), at, "times"
    if form in _VAGUE:
        return form, at, ""
    if form in SCALES and passage.form(at - 1) in ("few", "several", "many"):
        return form + "s", at, ""
    if form == "half" and passage.form(at + 1) == "a" and passage.form(at + 2) in SCALES:
        return canonical(SCALES[passage.form(at + 2)] / 2), at + 2, ""
    if form in ("half", "quarter") or (
        form in _FRACTIONS and passage.form(at - 1) == "a" and passage.form(at + 1) == "of"
    ):
        return canonical(1 / _FRACTIONS[form]), at, ""
    if form in _ORDINALS or form == "dozen":
        return canonical(_ORDINALS.get(form, 12)), at, ""
    total, group = 0.0, float(NUMBER_WORDS[form])
    while True:
        previous = passage.forms[at]
        step = 2 if passage.form(at + 1) == "and" and previous in SCALES else 1
        word = passage.form(at + step)
        value = NUMBER_WORDS.get(word) or _ORDINALS.get(word, 0)
        if passage.forms[at + 1 : at + 4] == ("and", "a", "half"):
            group, step = group + 0.5, 3
        elif word in _FRACTIONS and group < _FRACTIONS[word] and not total:
            return canonical(group / _FRACTIONS[word]), at + step, ""
        elif word == "dozen" or (word == "hundred" and step == 1):
            group *= value or 12
        elif word in SCALES and step == 1:
            total, group = total + group * value, 0
        elif 0 < value < 100 and (previous in SCALES or (value < 10 and NUMBER_WORDS.get(previous, 0) >= 20)):
            group += value
        else:
            return canonical(total + group), at, ""
        at += step


def _unit_after(passage: Passage, last: int) -> tuple[str, int]:
    at = last + 1
    while at < last + 3 and passage.form(at) in _UNIT_FILLERS:
        at += 1
    form = passage.form(at)
    if form not in UNITS or (form in ("$", "£", "€", "¥") and passage.form(at + 1)[:1].isdigit()):
        return "", last
    return "percent" if (passage.form(at - 1), form) == ("per", "cent") else UNITS[form], at


def _period(passage: Passage, last: int) -> str:
    for at in range(last + 1, last + 1 + len(passage.after(last, 5))):
        form = passage.forms[at]
        if form[:1].isdigit() or form in NUMBER_WORDS or form in (",", "and"):
            break
        if form in TIME_UNITS and (
            form.endswith("ly") or passage.forms[at - 1] in ("a", "an", "per", "each", "every", "/")
        ):
            return TIME_UNITS[form]
    return ""


def _bound(passage: Passage, first: int, last: int) -> Bound:
    # "The 100 metre towers" names a class of things, which "over 100 metres" may also describe.
    names_a_class = passage.forms[last] in ("metre", "meter", "foot", "mile") and any(
        word.token.xpos == "NNS" for word in passage.after(last, 1)
    )
    lead = " ".join(passage.forms[max(first - 5, 0) : first])
    bound = next((bound for bound, pattern in _BOUND_BEFORE.items() if pattern.search(lead)), Bound.EXACT)
    if _RISES_TO.search(lead):
        bound = Bound.EXACT
    for at in range(last + 1, last + 4):
        if passage.form(at) in ("or", "and") and passage.form(at + 2) != "than":
            bound = _BOUND_AFTER.get(passage.form(at + 1), bound)
    if " ".join(passage.forms[last + 1 : last + 4]).startswith(("at most", "at the most")):
        bound = Bound.LESS
    if names_a_class and bound is Bound.EXACT:
        return Bound.ABOUT
    clause = passage.words[first].clause
    denied = any(
        word.form in ("not", "no", "never") and word.clause == clause for word in passage.before(first, 7)
    )
    # "Do not drive for at least two days" still means two days or more.
    is_reversible = lead.endswith(("than", "over", "above", "under", "below")) or "exceed" in lead
    return _REVERSED.get(bound, bound) if denied and is_reversible else bound
