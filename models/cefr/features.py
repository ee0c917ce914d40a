"""What the built-in classifier measures. Every measure is a rate or a mean, never a total."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...rules.lexicon import CACHED_WORDS, FUNCTION_WORDS, listed_levels, zipf
from ...rules.sentences import word_set
from ...rules.tokens import Token
from ...rules.words import default_word_list
from .prose import Words

Floats = NDArray[np.float64]

_CONTENT = word_set("NOUN VERB ADJ ADV")
_TAGS = sorted(
    word_set("""NAME NUM NN NNS JJ JJR JJS RB VB VBD VBG VBN VBP VBZ MD DT IN TO CC PRP PRP$ WP WDT
    WRB EX POS UH , : ( ? !""")
)
_CONSTRUCTIONS = sorted(
    word_set("finite passive perfect progressive participle subordinate compound personal content")
)
_FINITE = word_set("VBD VBP VBZ MD")
_FREQUENCY_STEPS = (6.0, 5.5, 5.2, 4.9, 4.6, 4.3, 4.0, 3.6, 3.2, 2.6)
_SYLLABLE = re.compile(r"[aeiouy]+(?!$)(?<![^aeiouylt]e(?=[sd]$))|[aiouy]$|le$|ee$")
_ABSTRACT = re.compile(r"(?:[ts]ion|ment|ness|ity|[ae]nc[ey]|ism|ship)s?$")
_LEARNED = re.compile(r"(?:al|ic|ive|ous|[ai]ble|ate[sd]?|i[sz]e[sd]?|ly)$")
# How far back a word counts as a repetition: short enough that most words of a paragraph can see that far.
_RECENT_WORDS = 25
# Beyond this a "sentence" is a list or a text without stops, and more words say nothing new.
_LONGEST_SENTENCE = 60
_LENGTH_STEPS = (6, 9, 12, 16, 20, 26, 34)
_NO_DIFFICULTY = np.zeros(19 + len(_FREQUENCY_STEPS))

MEASURE_GROUPS = {
    "difficulty per word": len(_NO_DIFFICULTY),
    "difficulty per distinct word": len(_NO_DIFFICULTY),
    "difficulty per sentence": len(_NO_DIFFICULTY),
    "grammar": 2 * (len(_TAGS) + len(_CONSTRUCTIONS)),
    "sentence length": 4 + len(_LENGTH_STEPS),
    "repetition": 2,
}


@dataclass(frozen=True, slots=True)
class Profile:
    """One window of a text."""

    tokens: int
    measures: Floats
    """The groups of `MEASURE_GROUPS`, end to end."""
    patterns: dict[str, float]
    """Lemmas, and short runs of tags and function words, each with its share of the tokens."""


def profile(window: Sequence[Words]) -> Profile:
    measures = np.concatenate(
        [_vocabulary(window), _grammar(window), _sentences(window), _repetition(window)]
    )
    return Profile(sum(map(len, window)), measures, _patterns(window))


def _patterns(window: Sequence[Words]) -> dict[str, float]:
    counts: Counter[str] = Counter()
    for sentence in window:
        counts.update(token.lemma for token in sentence if _is_vocabulary(token))
        shapes = ["^", *_merged(_shape(token) for token in sentence)]
        tags = ["^", *_merged(_tag(token) for token in sentence)]
        counts.update(map(" ".join, itertools.pairwise(shapes)))
        counts.update(map(" ".join, zip(tags, tags[1:], tags[2:], strict=False)))
    total = sum(map(len, window))
    return {pattern: count / total for pattern, count in counts.items()}


def _vocabulary(window: Sequence[Words]) -> Floats:
    """How hard the words are: per word, per distinct content word, and per sentence."""
    words = [token for sentence in window for token in sentence if _is_vocabulary(token)]
    content = {token.lemma: token for token in words if token.upos in _CONTENT}
    total, distinct = (
        sum((_difficulty(token.text.lower(), token.lemma, token.xpos) for token in tokens), _NO_DIFFICULTY)
        for tokens in (words, content.values())
    )
    return np.concatenate(
        [
            total / max(len(words), 1),
            distinct / max(len(content), 1),
            np.log1p(total / _sentence_count(window)),
        ]
    )


@lru_cache(CACHED_WORDS)
def _difficulty(word: str, lemma: str, xpos: str) -> Floats:
    level = default_word_list().word_level(word)
    listed = listed_levels(word)
    in_this_use = listed.get(xpos, min(listed.values(), default=level + 1))
    frequency = max(zipf(word), zipf(lemma))
    syllables = max(len(_SYLLABLE.findall(word)), 1)
    return np.array(
        [
            *(level > step for step in range(5)),
            *(in_this_use > step + 1.5 for step in range(5)),
            *(frequency < step for step in _FREQUENCY_STEPS),
            7 - min(max(zipf(word), 2), 7),
            min(len(word), 15) / 5,
            len(word) > 6,
            len(word) > 9,
            *(syllables > step for step in (1, 2, 3)),
            len(word) > 5 and bool(_ABSTRACT.search(word)),
            len(word) > 5 and bool(_LEARNED.search(word)),
        ],
        dtype=np.float64,
    )


def _grammar(window: Sequence[Words]) -> Floats:
    """Each tag and construction, per token and per sentence."""
    counts: Counter[str] = Counter()
    for sentence in window:
        counts.update(_merged(_tag(token) for token in sentence))
        counts.update(_constructions(sentence))
    found = np.array([counts[name] for name in (*_TAGS, *_CONSTRUCTIONS)], dtype=np.float64)
    return np.concatenate([found / sum(map(len, window)), np.log1p(found / _sentence_count(window))])


def _constructions(sentence: Words) -> Iterator[str]:
    before = ""
    for token in sentence:
        if token.xpos in _FINITE:
            yield "finite"
        if token.xpos == "VBN":
            yield {"be": "passive", "have": "perfect"}.get(before, "participle")
        if token.xpos == "VBG":
            yield "progressive" if before == "be" else "participle"
        if token.upos == "SCONJ" or token.xpos in ("WDT", "WP"):
            yield "subordinate"
        if token.upos == "NOUN" and before == "NOUN":
            yield "compound"
        if token.text.lower() in ("i", "me", "my", "we", "us", "our", "you", "your"):
            yield "personal"
        if token.upos in _CONTENT:
            yield "content"
        if token.xpos != "RB":
            before = token.lemma if token.upos == "AUX" else token.upos


def _sentences(window: Sequence[Words]) -> Floats:
    """Sentence lengths, in which a name or a date is one word however many it is written with."""
    counted = [len(list(_merged(_tag(token) for token in sentence if token.is_word))) for sentence in window]
    lengths = np.minimum(counted, _LONGEST_SENTENCE)
    shares = lengths / lengths.sum()
    longer = [shares[lengths > step].sum() for step in _LENGTH_STEPS]
    mean = lengths.mean()
    return np.array([mean, math.log(mean), np.log(lengths).mean(), np.log(lengths) @ shares, *longer])


def _repetition(window: Sequence[Words]) -> Floats:
    """The chance that two nearby words are the same, for content words and for the rest."""
    words = [token for sentence in window for token in sentence if _is_vocabulary(token)]
    rates = []
    for is_content in (True, False):
        ids: dict[str, int] = {}
        run = np.array(
            [ids.setdefault(t.lemma, len(ids)) for t in words if (t.upos in _CONTENT) == is_content]
        )
        gaps = range(1, min(_RECENT_WORDS, len(run)))
        same = sum(int((run[gap:] == run[:-gap]).sum()) for gap in gaps)
        rates.append(math.sqrt(same / max(sum(len(run) - gap for gap in gaps), 1)))
    return np.array(rates)


def _sentence_count(window: Sequence[Words]) -> float:
    return sum(max(len(sentence) / _LONGEST_SENTENCE, 1) for sentence in window)


def _is_name(token: Token) -> bool:
    return token.is_name and token.text.lower() not in FUNCTION_WORDS


def _is_vocabulary(token: Token) -> bool:
    return token.text[0].isalpha() and token.upos not in ("NUM", "X") and not _is_name(token)


def _tag(token: Token) -> str:
    if token.is_name:
        return FUNCTION_WORDS.get(token.text.lower(), ("", "NAME"))[1]
    if token.upos == "NUM":
        return "NUM"
    return token.text if token.text in ("(", ")", "?", "!") else token.xpos


def _shape(token: Token) -> str:
    word = token.text.lower()
    return word if word in FUNCTION_WORDS else _tag(token)


def _merged(tags: Iterator[str]) -> Iterator[str]:
    """The tags, with each run of names and figures as one."""
    before = ""
    for tag in tags:
        if not (tag in ("NAME", "NUM") and before in ("NAME", "NUM")):
            yield tag
        before = tag
