"""BERTScore (Zhang et al., 2020), with no idf weights and no rescaling."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .similarity import PairScorer

# Tokens compared at a time, so that two long documents need no square matrix.
_BLOCK = 512


@dataclass(frozen=True, slots=True)
class TokenVectors:
    """Unit vectors of a text's tokens."""

    words: NDArray[np.float32]
    markers: NDArray[np.float32]
    """[CLS] and [SEP]. As in the bert-score package, a word may match one, but they are not scored."""


def bertscore(embed: Callable[[Sequence[str]], Sequence[TokenVectors]]) -> PairScorer:
    """Precision, recall and F1 of each pair's second text against its first."""

    def score(pairs: Sequence[tuple[str, str]]) -> list[tuple[float, float, float]]:
        vectors = embed([text for pair in pairs for text in pair])
        return list(map(_scores, vectors[0::2], vectors[1::2]))

    return score


def _scores(reference: TokenVectors, output: TokenVectors) -> tuple[float, float, float]:
    if not len(reference.words) or not len(output.words):
        return 0.0, 0.0, 0.0
    precision, recall = _covered(output, reference), _covered(reference, output)
    return precision, recall, 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _covered(text: TokenVectors, by: TokenVectors) -> float:
    candidates = np.concatenate([by.words, by.markers]).T
    blocks = (text.words[start : start + _BLOCK] for start in range(0, len(text.words), _BLOCK))
    return sum(float((block @ candidates).max(axis=1).sum()) for block in blocks) / len(text.words)
