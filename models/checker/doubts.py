"""From the network's logits for a block to its calibrated risk, and to the words at fault."""

import json
import math
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...rules.blocks import Block, Doubt
from ...rules.outcomes import Fault, Reason
from ...rules.sentences import Span, sentence_spans
from .tokens import Tokens

CALIBRATION = Path(__file__).with_name("calibration.json")
_PHRASE = re.compile(r"(?:(?![,;:.!?]\s).)+.?", re.S)


@dataclass(frozen=True, slots=True)
class Logits:
    false: float
    omits: float
    tokens: NDArray[np.float32]

    @classmethod
    def of(cls, block: NDArray[np.float32], tokens: NDArray[np.float32]) -> "Logits":
        """The copy lets a batch's array be freed while one of its rows is cached."""
        return cls(float(block[0]), float(block[1]), tokens.copy())


def features(tokens: Tokens, logits: Logits) -> dict[str, float]:
    """The block's two logits, and a soft maximum over each side's tokens."""
    lost, wrong = logits.tokens[tokens.source], logits.tokens[tokens.rewrite]
    return {
        "bias": 1.0,
        "false": logits.false,
        "omits": logits.omits,
        "wrong": float(np.logaddexp.reduce(wrong, initial=-10)),
        "lost": float(np.logaddexp.reduce(lost, initial=-10)),
    }


def doubt_of(block: Block, tokens: Tokens, logits: Logits) -> Doubt:
    values = features(tokens, logits)
    false, omits = (
        1 / (1 + math.exp(-sum(weight * values[name] for name, weight in _calibration()[kind].items())))
        for kind in ("false", "omits")
    )
    if omits > false:
        phrases = [phrase.span() for phrase in _PHRASE.finditer(block.source)]
        start, end, _ = _most_suspect(phrases, tokens, logits, tokens.source)
        fault = Fault(Reason.CONTENT_DROPPED, block.source[start:end].strip(" ,;:"))
    else:
        start, end, share = _most_suspect(sentence_spans(block.rewrite), tokens, logits, tokens.rewrite)
        is_added = share > 0.5 and values["lost"] < 0
        fault = Fault(Reason.CONTENT_ADDED if is_added else Reason.MEANING_CHANGED, block.rewrite[start:end])
    return Doubt(block, 1 - (1 - false) * (1 - omits), fault)


def _most_suspect(pieces: list[Span], tokens: Tokens, logits: Logits, side: slice) -> tuple[int, int, float]:
    """The piece with the worst token, and the share of its tokens that are more likely at fault than not."""
    ends, scores = np.array([end for _, end in tokens.spans[side]]), logits.tokens[side]
    inside = {
        piece: found for piece in pieces if len(found := scores[(piece[0] < ends) & (ends <= piece[1])])
    }
    if not inside:
        return 0, 0, 0.0
    worst = max(inside, key=lambda piece: inside[piece].max())
    return *worst, float((inside[worst] > 0).mean())


@cache
def _calibration() -> dict[str, dict[str, float]]:
    """Two logistic regressions over `features`."""
    return dict(json.loads(CALIBRATION.read_text(encoding="utf-8")))
