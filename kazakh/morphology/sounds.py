"""What a suffix hears of the stem before it: back or front vowels, and the class of the last sound.

A context is one of those twelve combinations, and a set of contexts is a mask of twelve bits.
"""

VOWELS = "аәеёоөұүыіэя"
CONSONANTS = "бвгғджзйкқлмнңпрстфхһцчшщъь"
# Then every other letter: the voiceless consonants, and the б, в, г and д that a loan word devoices.
_CLASSES = (VOWELS, "рйуию", "л", "зж", "мнң")
_CLASS_OF = {letter: number for number, letters in enumerate(_CLASSES) for letter in letters}
CLASS_COUNT = len(_CLASSES) + 1
BACK, FRONT = 1, 1 << CLASS_COUNT
ANY = (1 << 2 * CLASS_COUNT) - 1

_FRONTED = str.maketrans("аықғ", "еікг")
# Surnames and loan words with these endings take either row of vowels.
_EITHER = ("ов", "ев", "ь", "нк", "рк", "кс", "кт", "рг", "ог", "уб", "рл", "ск", "ә", "ән")


def sound_class(letter: str) -> int:
    return _CLASS_OF.get(letter, len(_CLASSES))


def fronted(suffix: str) -> str:
    return suffix.translate(_FRONTED)


def contexts_after(ending: str) -> int:
    """Of a stem's last three letters."""
    if ending.endswith("-"):
        return ANY
    vowel = ending.rstrip(CONSONANTS)[-1:]
    if vowel in "иую" or ending.endswith(_EITHER):
        harmony = BACK | FRONT
    else:
        harmony = BACK if vowel in "аоұыяё" else FRONT
    return harmony << sound_class(ending.rstrip("ьъ")[-1:] or "т")
