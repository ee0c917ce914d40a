"""Rule 2: write numbers in digits and units in words. No value is rounded or converted."""

import re
from collections.abc import Iterator

from ..lexicon import NUMBER_WORDS, SCALES
from ..tokens import Sentence
from .edits import Edit, apply
from .enclosures import enclosures

_UNITS = {
    "km": "kilometres", "cm": "centimetres", "mm": "millimetres", "ft": "feet", "mi": "miles",
    "kg": "kilograms", "mg": "milligrams", "lb": "pounds", "lbs": "pounds", "oz": "ounces",
    "ml": "millilitres", "hrs": "hours", "mins": "minutes",
    "mph": "miles per hour", "km/h": "kilometres per hour", "kph": "kilometres per hour",
}  # fmt: skip
_LARGEST_IN_WORDS = 10
_ANY = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
# The whole run of number words, so that "nineteen eighty" or "ten and twenty" is never changed in part.
_RUN = re.compile(rf"\b(?:{_ANY})\b(?:[ ,-]+(?:(?:and|or|to|point|oh) )?(?:{_ANY})\b)*", re.I)
_SIMPLE = re.compile(r"(\w+ty|\w+)(?:(?<=ty)[ -](\w{3,5}))?(?: (hundred|thousand)| (\w+illion))?")
_COUNTS_NOTHING = re.compile(
    r"[-'’]| (?:and a|firsts?|second|thirds?|\w+ths?|quarters?|dozen|odd|o['’]clock)\b"
)
_LONG_FIGURE = re.compile(r"(?<![\w.,/–-])(\d{1,3})(?:,(\d)00|,000)(,000|,000,000)(?![\w/–-]|[.,]\d)")
_ABBREVIATED = re.compile(
    rf"(?<![\w$£€.,-])(?!1 ?[a-z])\d+(?:[.,]\d+)*( ?(?:{'|'.join(_UNITS)}))"
    r"(?=[,;:]|\.$| (?:of|in|from|to|and|or|at|on|away|long|wide|high|deep|tall|per"
    r"|(?:nor|sou)th|(?:ea|we)st)\b)"
)
_PER_CENT = re.compile(r"(?<=\d) per ?cent\b")
_ARTICLE = re.compile(r"\ban? $", re.I)


def normalise_numbers(sentence: Sentence) -> str:
    return apply(sentence, number_edits(sentence))


def number_edits(sentence: Sentence) -> list[Edit]:
    edits = [
        Edit(sentence.start + start, sentence.start + end, new) for start, end, new in _changes(sentence.text)
    ]
    enclosed = [Edit(*span) for span in enclosures(sentence)] if edits else []
    return [edit for edit in edits if not any(map(edit.overlaps, enclosed))]


def _changes(text: str) -> Iterator[tuple[int, int, str]]:
    for run in _RUN.finditer(text):
        before = text[max(run.start() - 4, 0) : run.start()]
        stands_alone = before.endswith(" ") and not _ARTICLE.search(before)
        if stands_alone and not _COUNTS_NOTHING.match(text, run.end()) and (digits := _in_digits(run[0])):
            yield *run.span(), digits
    for match in _LONG_FIGURE.finditer(text):
        whole, tenths, zeros = match.groups()
        scale = "million" if zeros == ",000" else "billion"
        yield *match.span(), f"{whole}.{tenths or 0}".removesuffix(".0") + f" {scale}"
    for match in _ABBREVIATED.finditer(text):
        if not _ARTICLE.search(text[max(match.start() - 4, 0) : match.start()]):
            yield *match.span(1), " " + _UNITS[match[1].strip()]
    for match in _PER_CENT.finditer(text):
        yield *match.span(), "%"


def _in_digits(words: str) -> str | None:
    if not words.islower() or not (match := _SIMPLE.fullmatch(words)):
        return None
    lead, units, small_scale, large_scale = match.groups()
    if lead in SCALES or lead not in NUMBER_WORDS or (units and not 0 < NUMBER_WORDS.get(units, 0) < 10):
        return None
    value = (NUMBER_WORDS[lead] + NUMBER_WORDS.get(units, 0)) * SCALES.get(small_scale, 1)
    if large_scale:
        return f"{value} {large_scale}"
    return f"{value:,}" if value > _LARGEST_IN_WORDS else None
