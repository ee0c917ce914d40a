"""Plants one fault in a sound Kazakh rewrite, for benchmark_kazakh.py. A planter gives None where it cannot.

Nothing here reads the package's grammar or word lists: endings are cut and joined by the plain rules below.
The opposites were written by the model that wrote the package's list, so most of them are in it.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from random import Random

Pair = tuple[str, str]

_WORD = re.compile(r"[^\W\d]+")
_LAST = re.compile(r"[^\W\d]+(?=\W*$)")
_FRONTED = str.maketrans("аықғ", "еікг")
_TENSES = re.compile(
    r"(?P<stem>\w{2,}?)(?:(?P<present>[аей]д[ыі])|(?P<past>[дт][ыі])|(?P<perfect>[ғқ]ан|[гк]ен))"
)
_NEGATIVE = re.compile(
    r"(?P<stem>\w{2,}?)[мбп][ае](?:(?P<present>йд[ыі])|(?P<past>д[ыі])|(?P<perfect>ған|ген))"
)
_CASES = {"ың": "[ндт][ыі]ң", "а": "[ғқ]а|[гк]е", "ы": "[ндт][ыі]", "ен": "[мбп]ен"}
_OPPOSITES = """
үлкен:кішкентай көп:аз жақсы:жаман ұзақ:қысқа ұзын:қысқа жаңа:ескі жас:кәрі тез:баяу жылдам:баяу ауыр:жеңіл
қиын:оңай күшті:әлсіз мықты:әлсіз қатты:ақырын кең:тар бай:кедей жақын:алыс жоғары:төмен кейін:бұрын ақ:қара
әдемі:ұсқынсыз соңғы:алғашқы бірге:бөлек ашық:жабық дұрыс:қате ыстық:суық таза:лас терең:таяз жау:дос
келді:кетті алды:берді ашты:жапты кірді:шықты күлді:жылады қуанды:ренжіді білді:ұмытты бастады:аяқтады
жеңді:жеңілді өлді:тірілді тапты:жоғалтты тұрды:отырды айтты:жасырды сұрады:бұйырды шақырды:қуды
тоқтады:жүрді жиналды:тарады түсінді:шатасты белгілі:беймәлім қызық:жалықтырарлық сенімді:күмәнді
адал:опасыз тыныш:шулы қорқып:батылданып ішінде:сыртында үстінде:астында алдында:артында жанында:алыста"""
OPPOSITES = dict(way for pair in _OPPOSITES.split() for way in (pair.split(":"), pair.split(":")[::-1]))
RUSSIAN = (
    "вернулся в аул поздно вечером и долго рассказывал родным о своей поездке",
    "решил созвать старейшин, потому что люди были недовольны новыми налогами",
    "не хотел спорить с отцом и молча вышел из юрты",
    "много лет собирал народные песни, а потом издал книгу",
    "сказал, что войско должно перейти реку до рассвета",
    "любил степь, писал стихи, учил детей",
)


def _joined(stem: str, onsets: str, body: str) -> str:
    """`onsets` are the suffix's first letter after a vowel, a liquid, a nasal or з, and any other sound."""
    kinds = ("аәеоөұүыіэя", "рйулию", "мнңзж")
    onset = onsets[next((at for at, letters in enumerate(kinds) if stem[-1] in letters), 3)]
    front = re.findall("[аәеоөұүыі]", "а" + stem.lower())[-1] in "әеөүі"
    return stem + (onset + body).translate(_FRONTED if front else {})


def _put(text: str, word: re.Match[str], new: str) -> str:
    return text[: word.start()] + new + text[word.end() :]


def _hardened(stem: str) -> str:
    return stem[:-1] + {"б": "п", "ғ": "қ", "г": "к"}.get(stem[-1], stem[-1])


def _last_verb_negated(text: str, chance: Random) -> str | None:
    last = _LAST.search(text)
    if not last or _NEGATIVE.fullmatch(last[0]) or last[0] in ("еді", "екен") or not last[0].islower():
        return None
    if not (verb := _TENSES.fullmatch(last[0])):
        return None
    ending = {"present": "айды", "past": "ады", "perfect": "аған"}[str(verb.lastgroup)]
    return _put(text, last, _joined(_hardened(verb["stem"]), "ммбп", ending))


def _negative_verb_affirmed(text: str, chance: Random) -> str | None:
    found = [word for word in _WORD.finditer(text) if word[0].islower() and _NEGATIVE.fullmatch(word[0])]
    if not found or not (verb := _NEGATIVE.fullmatch(found[-1][0])):
        return None
    forms = {"present": ("йааа", "ды"), "past": ("дддт", "ы"), "perfect": ("ғғғқ", "ан")}
    return _put(text, found[-1], _joined(verb["stem"], *forms[str(verb.lastgroup)]))


def _particle_added(text: str, chance: Random) -> str | None:
    last = _LAST.search(text)
    if not last or _NEGATIVE.fullmatch(last[0]) or last[0] in ("жоқ", "емес", "еді"):
        return None
    if last[0] == "бар":
        return _put(text, last, "жоқ")
    if (verb := _TENSES.fullmatch(last[0])) and not verb["present"]:
        return _put(text, last, f"{_joined(verb['stem'], 'ғғғқ', 'ан')} {chance.choice(['жоқ', 'емес'])}")
    return None if verb else _put(text, last, f"{last[0]} емес")


def _particle_dropped(text: str, chance: Random) -> str | None:
    dropped = re.sub(r"(?:(?<=[ғқгк][ае]н) жоқ| емес)\b(?! пе)", "", text, count=1)
    dropped = re.sub(r" жоқ\b", " бар", text, count=1) if dropped == text else dropped
    return None if dropped == text else dropped


def _opposite(text: str, chance: Random) -> str | None:
    found = [word for word in _WORD.finditer(text) if word[0] in OPPOSITES]
    return _put(text, word := chance.choice(found), OPPOSITES[word[0]]) if found else None


def _roles_swapped(text: str, chance: Random) -> str | None:
    """A name with a case ending changes places with a bare one that is not in a list."""
    names = [word for word in re.finditer(r"(?<=[\w,] )\w{4,}", text) if word[0].istitle()]
    onsets = {"ың": "нддт", "а": "ғғғқ", "ы": "нддт", "ен": "мммп"}
    cased = [
        (word, found[1], body)
        for word in names
        for body, ending in _CASES.items()
        if (found := re.fullmatch(rf"(\w{{4,}})(?:{ending})", word[0]))
    ]
    bare = [
        word
        for word in names
        if not re.search(f"(?:{'|'.join(_CASES.values())}|[дтн][ае]н|[дт][ае]|[ғг][ыі])$", word[0])
        and not re.match(r",| [мбп]ен | және | [А-ЯӘҚӨҰҮІ]", text[word.end() :])
    ]
    if not cased or not bare:
        return None
    (one, stem, body), other = chance.choice(cased), chance.choice(bare)
    for word, new in sorted(
        [(one, _joined(other[0], onsets[body], body)), (other, stem)], key=lambda each: -each[0].start()
    ):
        text = _put(text, word, new)
    return text


def _invented_stem(text: str, chance: Random) -> str | None:
    """Two consonants of a word's first five letters are changed, so it still sounds Kazakh."""
    if not (found := [word for word in _WORD.finditer(text) if word[0].islower() and len(word[0]) > 5]):
        return None
    word = chance.choice(found)
    start = re.sub(
        "[бджзлмнрстшқк]", lambda old: chance.choice("бжзлмнрстш".replace(old[0], "")), word[0][:5], count=2
    )
    return _put(text, word, start + word[0][5:]) if start != word[0][:5] else None


def _harmony_broken(text: str, chance: Random) -> str | None:
    endings = re.finditer(r"(?<=\w{3})(?:[лдт][ае]р|[ғқ]ан?|[гк]ен?|[дт][ае]н?|[ндт][ыі]ң|[дт][ыі])\b", text)
    if not (found := list(endings)):
        return None
    ending = chance.choice(found)
    return _put(text, ending, ending[0].translate(str.maketrans("аықғеікг", "еікгаықғ")))


def _russian(text: str, chance: Random) -> str:
    names = [word for word in _WORD.findall(text)[1:] if not word.islower()] or ["Он"]
    return f"{', '.join(names)} {', '.join(chance.choices(RUSSIAN, k=1 + len(text) // 120))}."


def cut(text: str, share: float) -> str:
    words = text.split()
    return " ".join(words[: int(share * len(words))]).rstrip(",.!?:;—–- ")


PLANTERS: dict[str, Callable[[str, Random], str | None]] = {
    "last verb negated": _last_verb_negated,
    "negative verb affirmed": _negative_verb_affirmed,
    "жоқ or емес added": _particle_added,
    "жоқ or емес dropped": _particle_dropped,
    "opposite": _opposite,
    "roles swapped": _roles_swapped,
    "invented stem": _invented_stem,
    "vowel harmony broken": _harmony_broken,
    "cut at 70%": lambda text, _: cut(text, 0.7),
    "cut at 50%, stop added": lambda text, _: cut(text, 0.5) + ".",
    "cut at 70%, stop added": lambda text, _: cut(text, 0.7) + ".",
    "Russian, with its names": _russian,
}


def faults(sound: Sequence[Pair]) -> Iterator[tuple[str, list[Pair]]]:
    for kind, plant in PLANTERS.items():
        yield kind, [(source, new) for source, text in sound if (new := plant(text, Random(text)))]
    yield "mismatched", [(source, text) for (source, _), (_, text) in pairwise(sound)]
    yield "copied with a comma less", [(source, source.replace(",", "", 1)) for source, _ in sound]
    yield "source cut at 70%, stop added", [(source, cut(source, 0.7) + ".") for source, _ in sound]
