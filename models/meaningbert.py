"""MeaningBERT (Beauchemin et al., 2023): a regression on a text and its rewrite, read together."""

from collections.abc import Sequence

from .cefr.windows import longest_window
from .hub import loading
from .pretrained import PairModel


class MeaningBert:
    def __init__(self, name: str, device: str) -> None:
        self._model = PairModel(name, "--metrics", device)
        self.revision = self._model.revision
        with loading(name, "--metrics"):
            if self._model.config.num_labels != 1:
                raise ValueError("it is not a regression model with one output")
        self._limit = longest_window(self._model.tokenizer, self._model.config)
        self.truncated = 0
        """Pairs that did not fit the model. Their ends were cut off, as the official script cuts them."""

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """From 0 to 1. As in the authors' metric, a text scores 1 against itself."""
        differing, encode = [pair for pair in pairs if pair[0] != pair[1]], self._model.tokenizer
        self.truncated += sum(len(encode(*pair, verbose=False).input_ids) > self._limit for pair in differing)
        encoded = [encode(*pair, truncation=True, max_length=self._limit) for pair in differing]
        scores = dict(zip(differing, (self._model.logits(encoded)[:, 0] / 100).tolist(), strict=True))
        return [scores.get(pair, 1.0) for pair in pairs]
