"""A model's score of each output against its source, or against its best reference, averaged."""

from collections.abc import Callable, Sequence
from itertools import islice

from .metric import Metric, Sample, Statistics

PairScorer = Callable[[Sequence[tuple[str, str]]], Sequence[Statistics]]
"""One or more scores for each pair of a text and its rewrite."""


def against_original(score: PairScorer, signature: str) -> Metric:
    return Metric(signature, lambda samples: score([(each.original, each.simplified) for each in samples]))


def against_references(score: PairScorer, signature: str) -> Metric:
    def statistics(samples: Sequence[Sample]) -> list[Statistics]:
        scored = iter(score([(text, each.simplified) for each in samples for text in each.references]))
        return [list(map(max, zip(*islice(scored, len(each.references)), strict=True))) for each in samples]

    return Metric(signature, statistics)
