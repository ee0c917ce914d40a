"""ROUGE-1, ROUGE-2 and ROUGE-L (Lin, 2004): each row's F1 against its best reference, averaged.

The rouge-score package drops every letter outside ASCII, so it cannot score Cyrillic.
"""

from collections import defaultdict
from collections.abc import Sequence

from .metric import Metric, Sample, f_measure
from .tokens import ngrams, words


def rouge() -> Metric:
    return Metric("f1|case:lc|tok:unicode-words|stem:no", lambda samples: list(map(_statistics, samples)))


def _statistics(sample: Sample) -> list[float]:
    output = words(sample.simplified)
    against = [_against(output, words(reference)) for reference in sample.references]
    return [100 * max(scores) for scores in zip(*against, strict=True)]


def _against(output: list[str], reference: list[str]) -> list[float]:
    counted = ((ngrams(output, order), ngrams(reference, order)) for order in (1, 2))
    return [
        *(f_measure((ours & theirs).total(), ours.total(), theirs.total()) for ours, theirs in counted),
        f_measure(longest_common_subsequence(output, reference), len(output), len(reference)),
    ]


def longest_common_subsequence(first: Sequence[str], second: Sequence[str]) -> int:
    """The usual table, with each of its rows held as the bits of one integer, so that documents are quick."""
    places: defaultdict[str, int] = defaultdict(int)
    for place, word in enumerate(first):
        places[word] |= 1 << place
    row = everywhere = (1 << len(first)) - 1
    for word in second:
        matches = row & places.get(word, 0)
        row = ((row + matches) | (row - matches)) & everywhere
    return len(first) - row.bit_count()
