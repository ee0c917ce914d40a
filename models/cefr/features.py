"""What the built-in classifier measures. No measure is a total, so length does not set the level."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...rules.lexicon import CACHED_WORDS, FUNCTION_WORDS, zipf
from ...rules.sentences import word_set
from ...rules.tokens import Token
from ...rules.words import default_word_list, sentence_length, stem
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
_LEVEL_STEPS = (0.4, 0.9, 1.4, 1.9, 2.4, 2.9, 3.4, 3.9, 4.4)
_HARDEST_SHARES = (100, 95, 90, 80)
_NO_DIFFICULTY = np.zeros(10 + len(_LEVEL_STEPS) + len(_FREQUENCY_STEPS))

MEASURE_GROUPS = {
    "difficulty per word": len(_NO_DIFFICULTY),
    "difficulty per distinct word": len(_NO_DIFFICULTY),
    "difficulty per sentence": len(_NO_DIFFICULTY),
    "hardest": len(_HARDEST_SHARES) + 3,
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
    """How hard the words are: per word, per distinct content word, per sentence, and at their hardest."""
    word_list = default_word_list()
    explained = dict(pair for sentence in window for pair in word_list.explained(sentence))
    by_sentence = [
        [
            (use[0], min(level, explained.get(stem(use[0].text), level) + 0.5))
            for use, level in word_list.uses(sentence)
            if level or _is_vocabulary(use[0])
        ]
        for sentence in window
    ]
    words = [pair for sentence in by_sentence for pair in sentence]
    content = {(token.lemma, level): (token, level) for token, level in words if token.upos in _CONTENT}
    total, distinct = (
        sum((_difficulty(token.text.lower(), token.lemma, level) for token, level in pairs), _NO_DIFFICULTY)
        for pairs in (words, content.values())
    )
    loads = [[max(level - 1, 0) for _, level in sentence] for sentence in by_sentence]
    return np.concatenate(
        [
            total / max(len(words), 1),
            distinct / max(len(content), 1),
            np.log1p(total / _sentence_count(window)),
            np.percentile([level for _, level in words] or [0], _HARDEST_SHARES),
            [
                math.log1p(max(map(sum, loads))),
                max(sum(load) / (len(load) + 4) for load in loads),
                math.log(min(max(map(sentence_length, window)), _LONGEST_SENTENCE)),
            ],
        ]
    )


@lru_cache(CACHED_WORDS)
def _difficulty(word: str, lemma: str, level: float) -> Floats:
    frequency = max(zipf(word), zipf(lemma))
    syllables = max(len(_SYLLABLE.findall(word)), 1)
    return np.array(
        [
            level,
            *(level > step for step in _LEVEL_STEPS),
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
    lengths = np.minimum(list(map(sentence_length, window)), _LONGEST_SENTENCE)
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
