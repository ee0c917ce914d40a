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

LONGEST_SENTENCE = (16, 22, 27, 36, 48, 80)
"""In words, for each level."""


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
    if sum(map(len, hard.values())) > settings.max_hard_share * vocabulary.words:
        return Reason.HARD_WORDS
    if rating.level < target and settings.accept == "exact":
        return Reason.TOO_EASY
    return None


def is_simple(item: Item) -> bool:
    miss = missed_by(item.rating, item.vocabulary, item.target, item.settings.verdict, item.keep)
    return miss in (None, Reason.TOO_EASY)


def hard_sentences(item: Item, draft: Draft | None = None) -> tuple[HardSentence, ...]:
    """What to rewrite in the source or in a draft. Empty exactly when that text is easy enough."""
    if draft.miss in (None, Reason.TOO_EASY) if draft else is_simple(item):
        return ()
    subject, longest = draft or item, LONGEST_SENTENCE[item.target]
    hard = _hard_words(subject.vocabulary, item.target, item.keep)
    blamed = [each for each, words in hard.items() if words or each.length > longest]
    blamed = blamed or sorted(hard, key=lambda each: each.length)[-1:]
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


def _hard_words(vocabulary: Vocabulary, target: Level, keep: Sequence[str]) -> dict[Wording, list[str]]:
    excused = {term for term, level in vocabulary.explained if level <= target}
    excused |= {stem(word) for term in keep for word in (term, *re.findall(r"\w+", term))}
    return {
        each: [word for word, level in each.graded if level > target and stem(word) not in excused]
        for each in vocabulary.sentences
    }
