"""Mending what scanning, typesetting and old keyboards did to Kazakh text."""

import re
import unicodedata

_LOOK_ALIKES = str.maketrans("aceopxyikhəɵABCEHIKMOPTXYƏƟ", "асеорхуікһәөАВСЕНІКМОРТХҮӘӨ")
_OWN = "әғқңөұүһӘҒҚҢӨҰҮҺ"
_LATIN = "A-Za-zəɵƏƟ"
_CYRILLIC = "\u0400-\u04ff"
_SOUND = re.compile("[ -@А-яЁёІі\u0490-\u04ff«»–—…]*+")
# Old Kazakh fonts drew the letters of the code page PT154 over those of Windows-1251.
_LEGACY = str.maketrans(dict(zip(_OWN.encode("ptcp154").decode("cp1251"), _OWN, strict=True)))
_LEGACY_SIGN = re.compile("[ѓќњ][аыі]|[аыі][ѓќњ]")
# Text that has the real letters was misread in some other way, and ј is Serbian or Macedonian.
_NOT_LEGACY = re.compile(f"[{_OWN}ј]")
_HAS_LATIN = re.compile(f"[{_LATIN}]")
_MIXED_WORD = re.compile(
    f"(?<![{_LATIN}{_CYRILLIC}])(?:[{_LATIN}]++[{_CYRILLIC}]|[{_CYRILLIC}]++[{_LATIN}])[{_LATIN}{_CYRILLIC}]*"
)
# A Latin name or a Roman numeral with Kazakh written straight after it: "Opelдің", "XIXғасыр".
_LATIN_HEAD = re.compile(f"[A-Z][A-Za-z]{{2,}}[{_CYRILLIC}]+")
_ONLY_CYRILLIC_HAS = re.compile(f"(?![{''.join(map(chr, _LOOK_ALIKES.values()))}])[{_CYRILLIC}]")
_INVISIBLE = re.compile("\u00ad[ \t]*\r?\n[ \t]*|[\u00ad\u200b-\u200f\u2060\ufeff]")
_STRESS = re.compile(f"(?<=[{_CYRILLIC}])\u0301")
_BROKEN_WORD = re.compile(f"(?<![{_CYRILLIC}])([{_CYRILLIC}]++)-[ \t]*\r?\n[ \t]*([{_CYRILLIC}]+)")
_HYPHENATED_PARTICLES = ("ақ", "ау", "ай")


def repair(text: str) -> str:
    """Words that are wholly Latin stay as they are."""
    if _SOUND.fullmatch(text):
        return text
    if _LEGACY_SIGN.search(text) and not _NOT_LEGACY.search(text):
        text = text.translate(_LEGACY)
    text = (
        unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\u2010", "-").replace("\u2011", "-")
    )
    if "\u0301" in text:
        text = _STRESS.sub("", text)
    if _HAS_LATIN.search(text):
        text = _MIXED_WORD.sub(lambda word: _in_cyrillic(word[0]), text)
    return _BROKEN_WORD.sub(_rejoined, text) if "\n" in text else text


def _in_cyrillic(word: str) -> str:
    mended = word.translate(_LOOK_ALIKES)
    if _HAS_LATIN.search(mended) or _LATIN_HEAD.fullmatch(word):
        return word
    # "Coca" with one Cyrillic "о" is a Latin word, but a Latin "i" is Kazakh typing's usual stand-in.
    mostly_latin = len(_HAS_LATIN.findall(word)) > 2 * len(word) / 3
    return word if mostly_latin and "i" not in word and not _ONLY_CYRILLIC_HAS.search(word) else mended


def _rejoined(broken: re.Match[str]) -> str:
    """The hyphen stays where it is the word's own: in double names, echo pairs and before particles."""
    first, second = broken.groups()
    echo = min(len(first), len(second)) > 3 and first[-3:] == second[-3:]
    own = second[0].isupper() != first[-1].isupper() or echo or second in _HYPHENATED_PARTICLES
    return f"{first}{'-' * own}{second}"
