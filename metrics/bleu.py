"""Corpus BLEU, from sacreBLEU (Post, 2018)."""

from importlib.metadata import version

from sacrebleu.metrics.bleu import BLEU

from .metric import Metric, Sample, Statistics
from .tokens import Tokenizer, composed


def bleu(tokenizer: Tokenizer) -> Metric:
    # Only a row's counts are taken from this, and `effective_order` changes none of them.
    counter = BLEU(tokenize=tokenizer, effective_order=True)
    return Metric(
        f"sacrebleu:{version('sacrebleu')}|case:mixed|tok:{tokenizer}|smooth:exp",
        lambda samples: [_statistics(sample, counter) for sample in samples],
        _scores,
    )


def _statistics(sample: Sample, counter: BLEU) -> list[int]:
    row = counter.sentence_score(composed(sample.simplified), list(map(composed, sample.references)))
    return [*row.counts, *row.totals, row.sys_len, row.ref_len]


def _scores(totals: Statistics, rows: float) -> list[float]:
    counts = list(map(round, totals))
    score = BLEU.compute_bleu(counts[:4], counts[4:8], counts[8], counts[9], smooth_method="exp").score
    # Rounding in its logarithms puts a perfect score just over 100.
    return [min(score, 100.0)]
