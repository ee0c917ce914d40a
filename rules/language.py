"""Telling English from other languages, by script and by word frequencies."""

import re
from functools import lru_cache

from .lexicon import CACHED_WORDS, fold, zipf

# Languages in the Latin script that are compared with English. The rest fail by their unknown words.
_RIVALS = ("es", "fr", "de", "nl", "it", "pt", "sv", "pl", "tr", "id")
_WORD = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+")
_PARTICLE = re.compile(r" (?:de|del|da|di|du|la|le|van|von|der|den|al|bin)(?= [A-Z])")
_LAST_LATIN_LETTER = "\u024f"
# Below this Zipf frequency the rivals' short lists say nothing, so rarer words count for no language.
_RARE = 3.0
# A rival must lead by this much in summed Zipf frequency, so that a loan word or two decides nothing.
_MARGIN = 3.0
# Names are spelt alike in every language.
_CAPITALISED_WEIGHT = 0.25
# A first word this frequent in some language is taken for a word, not a name.
_EVERYDAY = 5.0
# Every rival's list is full of quoted English, which understates the evidence of an English word.
_ENGLISH_WEIGHT = 2
_WORDS_JUDGED = 400


def is_english(text: str) -> bool:
    """False only on evidence: text with no letters, or with nothing but names, counts as English."""
    words = _WORD.findall(_PARTICLE.sub(" ", _ADDRESS.sub(" ", text)))
    words = words[:: len(words) // _WORDS_JUDGED + 1]
    latin = [word for word in words if word[0] <= _LAST_LATIN_LETTER]
    latin_letters = sum(map(len, latin))
    if sum(map(len, words)) > 2 * latin_letters:
        return False
    leads = [_leads(word, opens=at == 0) for at, word in enumerate(latin)]
    if any(sum(rival) > _MARGIN for rival in zip(*leads, strict=True)):
        return False
    plain = [word for word in latin if word.islower() and len(word) > 1]
    return len(plain) < 5 or sum(zipf(word) >= 2.5 for word in plain) >= 0.4 * len(plain)


@lru_cache(CACHED_WORDS)
def _leads(word: str, opens: bool) -> tuple[float, ...]:
    """How much commoner the word is in each rival than in English."""
    english, *rivals = (max(zipf(fold(word), language), _RARE) for language in ("en", *_RIVALS))
    is_plain = word.islower() or (opens and max(english, *rivals) >= _EVERYDAY)
    weight = 1 if is_plain else _CAPITALISED_WEIGHT
    return tuple(weight * (rival - english) * (1 if rival > english else _ENGLISH_WEIGHT) for rival in rivals)
