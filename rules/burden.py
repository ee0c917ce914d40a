"""How much a stretch of text asks of a reader at a level, from its words and sentence lengths alone.

Unlike a classifier's score it adds up over sentences, so it says which version of each to keep.
"""

from .levels import Level
from .sentences import split_sentences
from .words import Vocabulary

# Words in a sentence that reads comfortably at each level. By judgement, not fitted.
_COMFORTABLE_LENGTH = (8, 12, 16, 22, 28, 36)
# What a word costs by how far it lies above the level; one at the level itself costs a little.
_WORD_COSTS = (0.3, 1.0, 1.5, 2.0, 2.0, 2.0)
_LENGTH_COST = 1.5
# Between words of one level, the shorter is the easier.
_SHORT_WORD, _LETTER_COST = 5, 0.02


def burden(text: str, vocabulary: Vocabulary, level: Level) -> float:
    distinct = {word.lower(): graded for word, graded in vocabulary.graded}
    words = sum(_WORD_COSTS[graded - level] for graded in distinct.values() if graded >= level)
    words += _LETTER_COST * sum(max(0, len(word) - _SHORT_WORD) for word in text.split())
    # A sentence costs nothing up to two thirds of the comfortable length, and grows with the square beyond.
    ratios = [len(sentence.split()) / _COMFORTABLE_LENGTH[level] for sentence in split_sentences(text)]
    return words + _LENGTH_COST * sum(max(0, ratio * (ratio - 2 / 3)) for ratio in ratios)
