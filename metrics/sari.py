"""SARI (Xu et al., 2016) as EASSE computes it: counts pooled over the corpus, and F1 for deletion too."""

from collections import Counter
from statistics import fmean

from .metric import Metric, Sample, Statistics, f_measure
from .tokens import Tokenizer, ngrams, tokens

_ORDERS = (1, 2, 3, 4)
Ngrams = Counter[tuple[str, ...]]


def sari(tokenizer: Tokenizer) -> Metric:
    return Metric(
        f"corpus|case:lc|tok:{tokenizer}|deletion:f1",
        lambda samples: [_statistics(sample, tokenizer) for sample in samples],
        _scores,
    )


def _statistics(sample: Sample, tokenizer: Tokenizer) -> list[int]:
    """For each order and operation: the n-grams that both chose, the output's, and the references'."""
    original, simplified, *references = (
        tokens(text, tokenizer) for text in (sample.original, sample.simplified, *sample.references)
    )
    counts = []
    for order in _ORDERS:
        # The source and the output count once for each reference that they are set against.
        source, output = (_times(ngrams(side, order), len(references)) for side in (original, simplified))
        wanted: Ngrams = Counter()
        for reference in references:
            wanted.update(ngrams(reference, order))
        added = Counter(output.keys() - source.keys()), Counter(wanted.keys() - source.keys())
        kept = source & output, source & wanted
        deleted = source - output, source - wanted
        for chosen, expected in (added, kept, deleted):
            counts += [(chosen & expected).total(), chosen.total(), expected.total()]
    return counts


def _times(counts: Ngrams, factor: int) -> Ngrams:
    return Counter({ngram: count * factor for ngram, count in counts.items()})


def _scores(totals: Statistics, rows: float) -> list[float]:
    return [100 * fmean(f_measure(*totals[start : start + 3]) for start in range(0, len(totals), 3))]
