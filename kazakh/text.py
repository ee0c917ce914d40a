"""Kazakh sentences and words, and telling them from Russian ones."""

import re
from functools import lru_cache
from itertools import pairwise

from ..rules.sentences import Abbreviations, sentence_spans, word_set

ABBREVIATIONS = Abbreviations(
    leading=word_set("проф акад доц мыс лат ағылш қаз ауд ред құраст жауапт им ул"),
    before_number=word_set("б бет сур кест тел т"),
    ambiguous=word_set(
        """жж ғғ млн млрд трлн тг обл көш даңғ респ мемл экон әлеум орт жоғ төм көл ұзақт рев ғыл пед филол
        геогр техн гг"""
    ),
    openers=word_set(
        """ол олар оның оны оған онда одан олардың бұл бұлар мұның мұнда мұны осы сол сонда содан сондықтан
        сонымен сондай-ақ бірақ алайда ал біз сен сіз енді кейін қазір өйткені себебі әрине мысалы"""
    ),
)

_TOKEN = re.compile(r"\w++(?:-\w++)*+")
_WORD = re.compile(r"[а-яёәғқңөұүһі]+(?:-[а-яёәғқңөұүһі]+)*")
_MAY_BREAK = re.compile(r"[.!?…](?:[^ ]{0,9} .|.{0,2}[^\W\d])")
_CAPITAL = '[«“"]?[А-ЯЁӘҒҚҢӨҰҮҺІ]'
# A new line of dialogue, and a capital after "and so on".
_MORE_STARTS = re.compile(
    f'(?<=[.!?…])[»”"]? (?=[-–—] ?{_CAPITAL})|\\bт\\. ?(?:б|т|с\\. ?с)\\. (?={_CAPITAL}[^.])'
)
_WHO_SPOKE = re.compile(r"[-–—]\s*[а-яәғқңөұүһі]")

# How transcripts mark a filler, a word begun and begun again, and a sound: (ыы), (сақта) сақтау, [ noise ].
_TRANSCRIBED = re.compile(
    r"\([а-яәғқңөұүі]{1,2}[,)]|\([^()]{0,40}\b[ыіэаәм]*(?:ыы|іі|ээ|аа|мм)\b"
    r"|\(([а-яәғқңөұүі]{3,20})[^()]{0,30}\) \1|\[ ?[a-z]+ ?\]"
)
_GARBLED = re.compile("[ѓќњЃЌЊ\ufffdµ±‰](?:(?<=[а-я].)|[а-я]{3})")

# Kyrgyz shares ң, ө and ү, so those three prove nothing.
_OWN_LETTERS = "әғқұі"
_KAZAKH_SIGN = re.compile(
    "[әғқңөұүһі]|^ж[аы]|..(?:[ыа]нда|ады|йды|ып|мыз|мын|лар|дар|дан|нан|ген|кен|мен|сы)$"
)
_KAZAKH_WORDS = word_set("мен бен пен бар емес деп ол осы сол ал керек")
_NEIGHBOURS_LETTER = re.compile("[їєґўҗҙҫҡҳӣӯ]")
_FOREIGN_LETTER = re.compile("[a-zA-Zїєґўҗҙҫҡҳӣӯ]")
# Words that Kazakh also has, such as "не", "да" and "он", are left out.
_RUSSIAN_WORDS = word_set(
    """и в во на с со по к из от за для при до об что это этот эта эти этого как так но или если чтобы когда
    где уже еще ещё был была было были будет есть она они его её ее их мы вы я все всё только также очень
    после между году года который которые которая нет меня нас вас"""
)
_RUSSIAN_ENDINGS = tuple(word_set("ого ому ых ный ное ные ться тся лся лась лись ии ную ями ная кая ние"))
# Six Kazakh words in ten have one of its own letters, so a longer run with none is another language.
_WORDS_WITHOUT_PROOF = 6


def split_sentences(paragraph: str) -> list[str]:
    """A dash before a capital opens a new line of dialogue; one before a small letter says who spoke."""
    text = " ".join(paragraph.split())
    if not _MAY_BREAK.search(text):
        return [text] if text else []
    starts = {start for start, _ in sentence_spans(text, ABBREVIATIONS) if not _WHO_SPOKE.match(text, start)}
    starts |= {0, len(text), *(found.end() for found in _MORE_STARTS.finditer(text))}
    return [text[start:end].rstrip() for start, end in pairwise(sorted(starts))]


def tokens_of(text: str) -> list[str]:
    """Words and numbers, with what is hyphenated to them."""
    return _TOKEN.findall(text)


def is_word(token: str) -> bool:
    """Whether a token in lower case is all Cyrillic."""
    return _WORD.fullmatch(token) is not None


def is_noisy(sentence: str) -> bool:
    """Whether it has a transcript's marks, or letters that `repair` could not mend."""
    marked = ("(" in sentence or "[" in sentence) and _TRANSCRIBED.search(sentence)
    return bool(marked or _GARBLED.search(sentence))


def is_kazakh(text: str, tokens: list[str]) -> bool:
    """Names are no evidence, since Russian text spells Kazakh names with Kazakh letters."""
    if (
        sum(map(text.count, _OWN_LETTERS)) * 20 > len(text)
        and _RUSSIAN_WORDS.isdisjoint(tokens)
        and not _FOREIGN_LETTER.search(text)
    ):
        return True
    words = [token for at, token in enumerate(tokens) if not at or token[0].islower()]
    kazakh, other = map(sum, zip((0, 0), *map(_evidence, words), strict=True))
    if kazakh and any(map(text.lower().count, _OWN_LETTERS)):
        return bool(kazakh > other)
    return not other and len(words) <= _WORDS_WITHOUT_PROOF and any(is_word(word.lower()) for word in tokens)


@lru_cache(2**16)
def _evidence(token: str) -> tuple[float, float]:
    """For Kazakh, and against it."""
    word = token.lower()
    if _NEIGHBOURS_LETTER.search(word) or word in _RUSSIAN_WORDS or word.endswith(_RUSSIAN_ENDINGS):
        return 0, 2
    if _FOREIGN_LETTER.search(word):
        return 0, 1 if token.islower() else 0.5
    return bool(_KAZAKH_SIGN.search(word) or word in _KAZAKH_WORDS), 0
