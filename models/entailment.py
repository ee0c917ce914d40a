"""Whether a rewrite and its source say the same, block by block and in both directions."""

from collections import OrderedDict
from collections.abc import Sequence

from ..rules.blocks import Block, Check, Doubt, align
from ..rules.outcomes import Fault, Reason
from ..rules.sentences import split_sentences
from .hub import loading
from .pretrained import PairModel

Pair = tuple[str, str]
Odds = tuple[float, float]
"""The probabilities of entailment and of contradiction."""

_FLAG = "meaning.entailment"
# A block that passed alone comes back in every later draft of its item.
_CACHED_PAIRS = 16_384
_SAME: Odds = (1.0, 0.0)
_UNKNOWN: Odds = (0.0, 0.0)


class EntailmentScorer:
    def __init__(self, name: str, device: str) -> None:
        self._model = PairModel(name, _FLAG, device)
        labels = {label.lower(): index for index, label in self._model.config.id2label.items()}
        with loading(name, _FLAG):
            if not {"entailment", "contradiction"} <= set(labels):
                raise ValueError(f"its labels are {', '.join(labels)}, not entailment and contradiction")
        self._columns = [labels["entailment"], labels["contradiction"]]
        # With relative positions, as in DeBERTa, a model has no length limit of its own.
        relative = getattr(self._model.config, "position_biased_input", True) is False
        self._longest = 2048 if relative else self._model.tokenizer.model_max_length
        self._cache: OrderedDict[Pair, Odds] = OrderedDict()

    def check(self, pairs: Sequence[Pair]) -> list[Check]:
        aligned = [align(source, rewrite) for source, rewrite in pairs]
        odds = self._odds([pair for blocks in aligned for block in blocks for pair in _questions(block)])
        doubted = [tuple(_doubt(block, odds) for block in blocks) for blocks in aligned]
        return [Check(max(doubt.risk for doubt in doubts), doubts) for doubts in doubted]

    def _odds(self, pairs: Sequence[Pair]) -> dict[Pair, Odds]:
        odds = {
            pair: _SAME if pair[1] in split_sentences(pair[0]) else self._cache.get(pair) for pair in pairs
        }
        fresh = self._infer([pair for pair, known in odds.items() if known is None])
        self._cache.update(fresh)
        while len(self._cache) > _CACHED_PAIRS:
            self._cache.popitem(last=False)
        return {pair: known or fresh.get(pair, _UNKNOWN) for pair, known in odds.items()}

    def _infer(self, pairs: Sequence[Pair]) -> dict[Pair, Odds]:
        """A pair that is too long for the model is left out, never truncated."""
        encoded = {pair: self._model.tokenizer(*pair, verbose=False) for pair in pairs}
        fitting = {pair: inputs for pair, inputs in encoded.items() if len(inputs.input_ids) <= self._longest}
        rows = self._model.logits(list(fitting.values())).softmax(-1)[:, self._columns].tolist()
        return {
            pair: (follows, contradicts) for pair, (follows, contradicts) in zip(fitting, rows, strict=True)
        }


def _questions(block: Block) -> list[Pair]:
    """A wrong word stands out more in a sentence of its own than in a whole block."""
    return [
        (block.rewrite, block.source),
        *((block.source, claim) for claim in split_sentences(block.rewrite)),
    ]


def _doubt(block: Block, odds: dict[Pair, Odds]) -> Doubt:
    backward, *forward = _questions(block)
    if block.rewrite == block.source:
        return Doubt(block, 0.0, Fault(Reason.UNCHANGED))
    false, claim = max((max(odds[pair][1], 0.4 * (1 - odds[pair][0])), pair[1]) for pair in forward)
    lost = 0.3 * (1 - odds[backward][0])
    fault = (
        Fault(Reason.MEANING_CHANGED, claim) if false > lost else Fault(Reason.CONTENT_DROPPED, block.source)
    )
    return Doubt(block, max(false, lost), fault)
