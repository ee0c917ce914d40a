"""The numbers in a Kazakh text, whether in digits or in words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from .analysis import readings
from .closed import NUMERALS

_TOKEN = re.compile(r"(?P<digits>\d{1,3}(?: \d{3})+(?!\d)|\d+(?:[.,]\d+)?)(?:-[^\W\d]+)?|[^\W\d_]+|\S")
# An item's number in a list, and "one or two".
_NO_QUANTITY = re.compile(r"^\d{1,2}\) |\bбір-екі\b")
_ORDINAL = re.compile("(?:[ыі]?нш[ыі]|сыншы)[^\\W\\d]*$")
_COLLECTIVES = {"біреу": 1, "екеу": 2, "үшеу": 3, "төртеу": 4, "бесеу": 5, "алтау": 6, "жетеу": 7}
_OTHER_FORMS = _COLLECTIVES | {"қырқ": 40, "қос": 2}
# Alone, these are as often "a", "face" and "quarter".
_ALSO_WORDS = ("бір", "жүз", "тоқсан")
# Python refuses to convert much longer ones.
_MOST_DIGITS = 100


@dataclass(frozen=True, slots=True)
class Numbers:
    certain: frozenset[Fraction]
    possible: frozenset[Fraction]
    """Also those that may be other words: "жүзі" is "a hundred of them" or "his face"."""


def numbers_in(text: str) -> Numbers:
    found = list(_numbers(_NO_QUANTITY.sub(" ", text.lower())))
    return Numbers(frozenset(value for value, sure in found if sure), frozenset(value for value, _ in found))


def is_numeral(token: str) -> bool:
    """Of a token in lower case: any form of a number word, or anything that starts with a digit."""
    return token[0].isdigit() or _word_value(token) is not None


def _numbers(text: str) -> Iterator[tuple[Fraction, bool]]:
    run: list[tuple[Fraction, str]] = []
    for token in _TOKEN.finditer(text + "."):
        digits = (token["digits"] or "").replace(" ", "").replace(",", ".")[:_MOST_DIGITS].rstrip(".")
        value = Fraction(digits) if digits else _word_value(token[0])
        if run and (value is None or digits or not _continues(run[-1], value)):
            lone_word = len(run) == 1 and not run[0][1][0].isdigit()
            sure = not lone_word or (run[0][1] in NUMERALS and run[0][1] not in _ALSO_WORDS)
            yield _total([value for value, _ in run]), sure
            run = []
        if value is not None:
            run.append((Fraction(value), token[0]))


def _continues(last: tuple[Fraction, str], value: Fraction | int) -> bool:
    """ "Он екі" is twelve, but "екі үш" is two numbers, and an ending closes a number."""
    before, written = last
    if written[0].isdigit():
        return written[-1].isdigit() and value >= 100
    return written in NUMERALS and (value >= 100 or (before >= 10 and len(str(value)) < len(str(before))))


def _total(values: list[Fraction]) -> Fraction:
    total, group = Fraction(0), values[0]
    if group >= 1000 and len(values) > 1 and values[1] < 1000:
        total, group = group, Fraction(0)
    for value in values[1:]:
        if value >= 1000:
            total, group = total + (group or 1) * value, Fraction(0)
        else:
            group = (group or 1) * value if value == 100 else group + value
    return total + group


@lru_cache(2**17)
def _word_value(word: str) -> int | None:
    if not word.startswith(_BEGINNINGS) or word in _LOOK_ALIKES:
        return None
    stems = [word, _ORDINAL.sub("", word), _ORDINAL.sub("ы", word), _ORDINAL.sub("і", word)]
    stems += [stem for stem, reading in readings(word) if not reading.verb]
    return next((_VALUES[stem] for stem in stems if stem in _VALUES), None)


_VALUES = NUMERALS | _OTHER_FORMS
_BEGINNINGS = tuple({word[:3] for word in _VALUES})
# Forms of the pronoun "ол".
_LOOK_ALIKES = ("оны", "оның", "онда", "онымен", "ондай", "онсыз", "онша", "ондағы")
