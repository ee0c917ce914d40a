"""The light analyser: lemmas, tags and names from word tables and a word of context. It gives no parse."""

import re
from collections.abc import Sequence
from functools import lru_cache

from .lexicon import (
    CACHED_WORDS,
    FUNCTION_LEMMAS,
    FUNCTION_WORDS,
    NUMBER_WORDS,
    fold,
    inflections,
    is_common_word,
    is_known_name,
    lemmas,
    zipf,
)
from .sentences import sentence_spans, word_set
from .tokens import Sentence, Token

Reading = tuple[str, str, str]
"""A lemma, its universal tag and its Penn tag."""

_TOKEN = re.compile(
    r"""(?:https?://|www\.)\S*[\w/]
    | \w[\w.+-]{0,63}@\w+(?:\.\w+)+
    | (?:[^\W\d_]\.){2,}
    | (?:Mrs?|Ms|Dr|Prof|St)\.
    | \d+(?:[.,:/]\d+)*\w*
    | [^\W\d_]{1,6}(?=[nN]['’][tT]\b) | [nN]['’][tT]\b
    | (?<=\w)['’](?i:s|re|ve|ll|d|m)\b
    | [^\W_](?:[^\W_]|[\u00ad\u0300-\u036f]|[-&](?=[^\W_])|['’](?!(?i:s|re|ve|ll|d|m)\b)(?=[^\W\d_]))*
    | \.{2,} | \S""",
    re.VERBOSE,
)
_CLIPPED_MODALS = {"ca": "can", "wo": "will", "sha": "shall"}
_BEFORE_A_CAPITAL = frozenset("\"“‘'([:.!?•*#-–—")
_SUBJECTS = word_set("i you he she it we they who which")
_SUFFIX_TAGS = (
    (("ly",), "ADV", "RB"),
    (("ing",), "VERB", "VBG"),
    (("ed",), "ADJ", "JJ"),
    (("ous", "ful", "less", "ive", "able", "ible", "al", "ic", "ish"), "ADJ", "JJ"),
)


def analyse(text: str) -> tuple[Sentence, ...]:
    spans = sentence_spans(text)
    matches = [list(_TOKEN.finditer(text, start, end)) for start, end in spans]
    words = [[match[0] for match in sentence] for sentence in matches]
    names = [list(map(_is_only_a_name, each)) for each in words] if text.islower() else _find_names(words)
    return tuple(
        Sentence(text[start:end], start, end, _tag(sentence, flags))
        for (start, end), sentence, flags in zip(spans, matches, names, strict=True)
    )


def _is_only_a_name(word: str) -> bool:
    """With no capitals to go by: a listed name, or a word that is frequent and yet in no dictionary."""
    is_foreign = word.isalpha() and word not in _CLIPPED_MODALS and not is_common_word(word)
    return is_foreign and (is_known_name(word) or zipf(word) > 3.3)


def _find_names(sentences: Sequence[Sequence[str]]) -> list[list[bool]]:
    """A capital marks a name, unless the word's place explains it: then the word must look like one."""
    expected = [_capitals_expected(words) for words in sentences]
    certain = {
        word
        for words, places in zip(sentences, expected, strict=True)
        for word, explained in zip(words, places, strict=True)
        if not explained and _is_capitalised(word)
    }
    return [
        [
            _is_capitalised(word) and (not places[at] or _opens_as_name(words, places, at, certain))
            for at, word in enumerate(words)
        ]
        for words, places in zip(sentences, expected, strict=True)
    ]


def _capitals_expected(words: Sequence[str]) -> list[bool]:
    long_words = [word for word in words if len(word) > 3 and word[0].isalpha()]
    capitals = len(long_words) > 1 and all(word[0].isupper() for word in long_words)
    if capitals and (words[-1] != "." or all(word.isupper() for word in long_words)):
        return [True] * len(words)
    return [at == 0 or words[at - 1] in _BEFORE_A_CAPITAL for at in range(len(words))]


def _is_capitalised(word: str) -> bool:
    return word[0].isalpha() and word != "I" and (word[0].isupper() or word[1:2].isupper())


def _opens_as_name(words: Sequence[str], expected: Sequence[bool], at: int, certain: set[str]) -> bool:
    word = fold(words[at])
    if word in FUNCTION_WORDS or word in NUMBER_WORDS or word in _CLIPPED_MODALS:
        return words[at] == "US"
    if words[at] in certain or not is_common_word(word):
        return True
    leads_a_name = at + 1 < len(words) and not expected[at + 1] and _is_capitalised(words[at + 1])
    return leads_a_name and lemmas(word).keys() <= {"NOUN", "ADJ"}


def _tag(matches: Sequence[re.Match[str]], names: Sequence[bool]) -> tuple[Token, ...]:
    words = [fold(match[0]) for match in matches]
    readings = []
    before: Reading = ("", "", "")
    for match, word, after, is_name in zip(matches, words, [*words[1:], ""], names, strict=True):
        readings.append((match[0], "PROPN", "NNP") if is_name else _read(word, before, after))
        # An adverb does not part a verb from what governs it: "will not really go".
        if readings[-1][2] != "RB":
            before = readings[-1]
    if words[-1] == ".":
        _ensure_a_verb(words, readings)
    return tuple(
        Token(match[0], *reading, *match.span(), is_name)
        for match, reading, is_name in zip(matches, readings, names, strict=True)
    )


def _ensure_a_verb(words: Sequence[str], readings: list[Reading]) -> None:
    """In a sentence read as all nouns, such as "The drug causes pain.", one of them is the verb."""
    if any(upos in ("VERB", "AUX") for _, upos, _ in readings):
        return
    for at in range(1, len(words)):
        verbs = [option for option in _readings(words[at]) if option[2] in ("VBZ", "VBD")]
        if verbs and readings[at][1] == readings[at - 1][1] == "NOUN":
            readings[at] = verbs[0]
            return


def _read(word: str, before: Reading, after: str) -> Reading:
    if word == "'s":
        is_verb = before[1] in ("PRON", "DET", "SCONJ") or before[2] == "WRB"
        return ("be", "AUX", "VBZ") if is_verb else ("'s", "PART", "POS")
    if after == "n't" and word in _CLIPPED_MODALS:
        return _CLIPPED_MODALS[word], "AUX", "MD"
    if word == "to" and not any(xpos == "VB" for _, _, xpos in _readings(after)):
        return word, "ADP", "IN"
    if word == "that" and before[1] in ("VERB", "ADJ"):
        return word, "SCONJ", "IN"
    if word == "that" and before[1] == "NOUN":
        return word, "PRON", "WDT"
    options = _readings(word)
    if len(options) == 1:
        return options[0]
    for wanted in _preferences(before, after):
        for option in options:
            if wanted in option[1:]:
                return option
    return options[0]


def _preferences(before: Reading, after: str) -> tuple[str, ...]:
    """The tags that suit this place, likeliest first."""
    lemma, upos, xpos = before
    following = _readings(after)[0]
    modifier = ("ADJ",) if following[1] == "NOUN" else ()
    if xpos in ("MD", "TO") or (lemma == "do" and upos == "AUX"):
        return ("VB", "VERB")
    if upos == "AUX":
        return ("VBN", *modifier, "NOUN") if lemma == "have" else ("ADJ", "VBG", "VBN", "NOUN")
    if lemma in _SUBJECTS or xpos == "WDT":
        return ("VBD", "VBP", "VBZ")
    if upos in ("DET", "ADJ", "NUM") or xpos in ("PRP$", "POS"):
        return (*modifier, "NOUN", "ADJ", "VBN")
    if upos == "ADP":
        return (*modifier, "VBG", "NOUN", "ADJ", "VBN")
    if following[1] == "DET" or following[2] in ("PRP$", "PRP"):
        return ("VBD", "VBZ", "VBG", "VBP" if upos in ("NOUN", "PROPN") else "VB")
    if upos in ("NOUN", "PROPN"):
        plural_verb = ("VBP",) if xpos == "NNS" else ()
        singular_verb = ("VBZ",) if upos == "PROPN" or following[2] == "TO" else ()
        return (*plural_verb, *singular_verb, "VBD", "VBG", "NOUN", "ADV")
    return (*modifier, "VBG", "NOUN", "ADJ", "VBD")


@lru_cache(CACHED_WORDS)
def _readings(word: str) -> tuple[Reading, ...]:
    if word in FUNCTION_WORDS:
        return ((FUNCTION_LEMMAS.get(word, word), *FUNCTION_WORDS[word]),)
    if word[:1].isnumeric() or all(part in NUMBER_WORDS for part in word.split("-")):
        return ((word, "NUM", "CD"),)
    if not word[:1].isalpha():
        if word in ("$", "£", "€", "¥", "%", "+", "=", "°"):
            return ((word, "SYM", "SYM"),)
        return ((word, "PUNCT", "." if word in (".", "!", "?") else "," if word == "," else ":"),)
    if "@" in word or "/" in word or word.startswith("www."):
        return ((word, "X", "ADD"),)
    known = lemmas(word)
    return tuple(
        (known[upos], upos, xpos)
        for upos, plain in (("NOUN", "NN"), ("ADJ", "JJ"), ("VERB", "VB"), ("ADV", "RB"))
        if upos in known
        for xpos in _forms(word, known[upos], upos) or [plain]
    ) or (_guess(word),)


def _forms(word: str, lemma: str, upos: str) -> list[str]:
    if upos == "NOUN":
        return ["NN" if word == lemma and word != "people" else "NNS"]
    return sorted(inflections(word, lemma, upos))


def _guess(word: str) -> Reading:
    if "-" in word:
        return word, "ADJ", "JJ"
    for suffixes, upos, xpos in _SUFFIX_TAGS:
        if word.endswith(suffixes):
            return word, upos, xpos
    if word.endswith("s") and len(word) > 3 and zipf(word[:-1]) > zipf(word) - 0.5:
        return word[:-1], "NOUN", "NNS"
    return word, "NOUN", "NN"
