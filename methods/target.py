"""Whether a text is at a level, and which of its sentences keep it from there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..rules.levels import Level, Rating
from ..rules.outcomes import Reason
from ..rules.sentences import sentence_spans
from ..rules.words import Vocabulary, Wording, distinct, stem
from .item import Draft, Item
from .settings import VerdictSettings

LONGEST_SENTENCE = (16, 24, 27, 36, 48, 80)
"""In words, for each level. Three in four of the teachers' TSAR rewrites for A2 keep within it."""
# The highest score at which a source is left as it is. The classifier is less sure from B2 up.
_SKIPPED_UP_TO = (0.35, 1.35, 2.35, 3.2, 4.2, 5.0)
# What a word of the very next level counts for in a rewrite, since a reader knows some of those.
_NEXT_LEVEL = 2 / 3
# When the classifier finds a text too hard, its heaviest sentence is blamed, and those nearly as heavy.
_NEARLY = 0.75

HardWords = dict[Wording, list[str]]


@dataclass(frozen=True, slots=True)
class HardSentence:
    index: int
    """Its place in `split_sentences` of the text."""
    text: str
    words: tuple[str, ...]
    """Its words and phrases above the target, less those that are kept or explained."""
    too_long: bool


def missed_by(
    rating: Rating, vocabulary: Vocabulary, target: Level, settings: VerdictSettings, keep: Sequence[str] = ()
) -> Reason | None:
    """The classifier, the vocabulary and the hardest sentence must all agree, so that none can be gamed."""
    hard = _hard_words(vocabulary, target, keep)
    if rating.level > target or any(each.length > LONGEST_SENTENCE[target] for each in hard):
        return Reason.TOO_HARD
    share = _new_share(hard, vocabulary, target, _NEXT_LEVEL)
    if share > settings.max_hard_share or any(_is_dense(*each, settings) for each in hard.items()):
        return Reason.HARD_WORDS
    if rating.level < target and settings.accept == "exact":
        return Reason.TOO_EASY
    return None


def is_simple(item: Item) -> bool:
    """Stricter than `missed_by`: a needless rewrite costs one call, and a wrong skip is never found."""
    return _rates_clearly_easy(item) and not hard_sentences(item)


def hard_sentences(item: Item, draft: Draft | None = None) -> tuple[HardSentence, ...]:
    """What to rewrite in the source or in a draft. Empty exactly when that text is easy enough."""
    subject, longest = draft or item, LONGEST_SENTENCE[item.target]
    hard = _hard_words(subject.vocabulary, item.target, item.keep)
    rates_hard = draft.rating.level > item.target if draft else not _rates_clearly_easy(item)
    share = _new_share(hard, subject.vocabulary, item.target, _NEXT_LEVEL if draft else 1)
    any_word_counts = rates_hard or share > item.settings.verdict.max_hard_share
    heavy = _NEARLY * max(map(_burden, hard), default=0)
    blamed = [
        each
        for each, words in hard.items()
        if each.length > longest
        or _is_dense(each, words, item.settings.verdict)
        or (words and any_word_counts)
        or (rates_hard and _burden(each) >= heavy)
    ]
    return tuple(
        HardSentence(
            index,
            subject.text[start:end],
            distinct(word for each in inside for word in hard[each]),
            any(each.length > longest for each in inside),
        )
        # Stanza may end sentences in other places.
        for index, (start, end) in enumerate(sentence_spans(subject.text))
        if (inside := [each for each in blamed if each.start < end and each.end > start])
    )


def as_rated(text: str, settings: VerdictSettings) -> str:
    """The text for the classifier, with an easy word for each term that the user keeps."""
    for term in sorted(filter(str.strip, settings.keep), key=len, reverse=True):
        spelt = re.compile(rf"(?<!\w){re.escape(term)}(?:e?s)?(?!\w)", re.IGNORECASE)
        text = spelt.sub(lambda match: "Thing" if match[0][0].isupper() else "thing", text)
    return text


def _rates_clearly_easy(item: Item) -> bool:
    return item.rating.score <= _SKIPPED_UP_TO[item.target]


def _hard_words(vocabulary: Vocabulary, target: Level, keep: Sequence[str]) -> HardWords:
    excused = {term for term, level in vocabulary.explained if level <= target}
    excused |= {stem(word) for term in keep for word in (term, *re.findall(r"\w+", term))}
    return {
        each: [word for word, level in each.graded if level > target and stem(word) not in excused]
        for each in vocabulary.sentences
    }


def _new_share(hard: HardWords, vocabulary: Vocabulary, target: Level, next_level: float) -> float:
    """A reader looks a word up once, however often it comes back."""
    levels = dict(vocabulary.graded)
    new = {stem(word): levels[word] for words in hard.values() for word in words}
    return sum(next_level if level == target + 1 else 1 for level in new.values()) / max(vocabulary.words, 1)


def _is_dense(sentence: Wording, hard_words: list[str], settings: VerdictSettings) -> bool:
    """Whether the rest of a sentence is too little to guess its hard words from."""
    return len(distinct(hard_words)) > 1 + 2 * settings.max_hard_share * sentence.length


def _burden(sentence: Wording) -> int:
    return sentence.length + 2 * sum(level for _, level in sentence.graded)
