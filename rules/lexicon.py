"""What is known of an English word out of context. The libraries behind it load on first use."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

from .sentences import word_set

WORD_LEVELS = Path(__file__).with_name("word_levels.tsv")
# Word types remembered by each per-word cache: most running text, in a few megabytes.
CACHED_WORDS = 1 << 16

_CLOSED_CLASSES = {
    ("DET", "DT"): "the a an this that these those each every some any no all both either neither another",
    ("PRON", "PRP"): """i me you he him she it we us they them myself yourself himself herself itself
        ourselves yourselves themselves mine yours hers ours theirs""",
    ("PRON", "PRP$"): "my your his her its our their",
    ("PRON", "NN"): """someone somebody something anyone anybody anything everyone everybody everything
        nobody nothing none""",
    ("PRON", "WP"): "who whom whose what whoever whatever",
    ("PRON", "WDT"): "which whichever",
    ("PRON", "EX"): "there",
    ("ADV", "WRB"): "when where why how whenever wherever",
    ("ADP", "IN"): """of in on at by for with from into onto about above across after against along amid among
        amongst around as before behind below beneath beside besides between beyond despite down during except
        inside near off out outside over per since than through throughout toward towards under unlike until
        up upon versus via within without""",
    ("SCONJ", "IN"): "if because although though while whilst whereas unless whether",
    ("CCONJ", "CC"): "and but or nor",
    ("PART", "TO"): "to",
    ("PART", "RB"): "not n't",
    ("AUX", "MD"): "can could may might must shall should will would ought cannot 'll 'd",
    ("AUX", "VB"): "be",
    ("AUX", "VBP"): "am are have do 'm 're 've",
    ("AUX", "VBZ"): "is has does",
    ("AUX", "VBD"): "was were had did",
    ("AUX", "VBN"): "been",
    ("AUX", "VBG"): "being",
    ("ADV", "RB"): """also very too so then now here just only even still yet never always often however
        again already almost perhaps maybe quite rather therefore thus instead ever soon else well away""",
    ("ADJ", "JJ"): "many much few several other such own same",
    ("ADJ", "JJR"): "more less fewer",
    ("ADJ", "JJS"): "most least",
    ("INTJ", "UH"): "yes oh hello hi please ok okay",
}
FUNCTION_WORDS = {word: tags for tags, words in _CLOSED_CLASSES.items() for word in words.split()}
FUNCTION_LEMMAS = {
    **dict.fromkeys(word_set("am are is was were been being 'm 're"), "be"),
    **dict.fromkeys(word_set("has had 've"), "have"),
    **{"does": "do", "did": "do", "n't": "not", "'ll": "will", "'d": "would", "an": "a"},
}

_SMALL_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
NUMBER_WORDS = {
    **{word: value for value, word in enumerate(_SMALL_NUMBERS.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **SCALES,
}


def fold(word: str) -> str:
    """The form under which the tables list a word."""
    return word.lower().replace("’", "'").replace("\u00ad", "")


@lru_cache(CACHED_WORDS)
def lemmas(word: str) -> Mapping[str, str]:
    """A folded word's lemma under each part of speech that the dictionary allows it."""
    import lemminflect

    return {upos: found[0] for upos, found in lemminflect.getAllLemmas(word).items() if upos != "AUX"}


@lru_cache(CACHED_WORDS)
def inflections(word: str, lemma: str, upos: str) -> frozenset[str]:
    """The Penn tags under which the lemma is spelt as this word."""
    import lemminflect

    forms = lemminflect.getAllInflections(lemma, upos)
    if "VBD" in forms:
        forms.setdefault("VBN", forms["VBD"])
    return frozenset(tag for tag, spellings in forms.items() if word in spellings)


def zipf(word: str) -> float:
    """The base-10 logarithm of a folded word's uses per billion words; 0 if it is unknown."""
    return math.log10(_frequencies().get(word, 1e-9)) + 9


@cache
def word_levels() -> Mapping[str, float]:
    """Lemmas and phrases, from 0 (A1) to 5 (C2). scripts/fitting/fit_words.py makes the table."""
    rows = (line.split("\t") for line in WORD_LEVELS.read_text(encoding="utf-8").splitlines())
    return {word: float(level) for word, level in rows}


@lru_cache(CACHED_WORDS)
def is_known_name(word: str) -> bool:
    """Whether the dictionary has a folded word as a proper noun, as it has "tom" and "paris"."""
    import lemminflect

    return bool(lemminflect.getAllLemmas(word.title(), "PROPN"))


@lru_cache(CACHED_WORDS)
def is_common_word(word: str) -> bool:
    """Whether a folded word is ordinary vocabulary, so that a capital at a sentence's start means nothing."""
    if word in FUNCTION_WORDS or word in NUMBER_WORDS:
        return True
    if "-" in word:
        return is_common_word(word.split("-")[0])
    known = lemmas(word)
    # The table has every frequent word, so a short one that it lacks is a name, such as "Jack".
    if is_known_name(word) or (word not in word_levels() and len(word) < 5 and zipf(word) > 3.3):
        is_graded = any(lemma in word_levels() for lemma in known.values())
        return is_graded and (known != {"NOUN": word} or _takes_plural(word))
    # The table also grades "British" and "Islamic".
    is_graded = word in word_levels() and not word.endswith(("ish", "ese", "an", "ic"))
    is_derived = word.endswith(("ly", "ing", "ed", "tion", "ness", "ous", "ism", "ity")) and len(word) > 9
    return bool(known) or is_graded or is_derived or _takes_plural(word)


def _takes_plural(word: str) -> bool:
    """A common noun's plural is seldom twenty times rarer than its singular; a name's nearly always is."""
    singular = word.removesuffix("s")
    return zipf(singular + "s") > 2 and abs(zipf(singular) - zipf(singular + "s")) < 1.3


@cache
def _frequencies() -> Mapping[str, float]:
    import wordfreq

    return wordfreq.get_frequency_dict("en", "large")
