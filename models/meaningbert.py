"""MeaningBERT (Beauchemin et al., 2023): a regression on a text and its rewrite, read together."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from .cefr.transformer import quietly
from .cefr.windows import batches_by_length, longest_window
from .hub import loading, locate

_BATCH_TOKENS = 4096
_MOST_PADDING = 0.15


class MeaningBert:
    def __init__(self, name: str, device: str) -> None:
        files = locate(name, "--metrics")
        self.revision = files.revision
        with loading(name, "--metrics"), quietly():
            self._tokenizer = AutoTokenizer.from_pretrained(files.folder)
            model, report = AutoModelForSequenceClassification.from_pretrained(
                files.folder, dtype=torch.float32, output_loading_info=True
            )
            if model.config.num_labels != 1 or report["missing_keys"]:
                raise ValueError("it is not a regression model with one output")
            self._model = model.to(device).eval()
        self._limit = longest_window(self._tokenizer, model.config)
        self.truncated = 0
        """Pairs that did not fit the model. Their ends were cut off, as the official script cuts them."""

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """From 0 to 1. As in the authors' metric, a text scores 1 against itself."""
        differing = [pair for pair in pairs if pair[0] != pair[1]]
        scores = dict(zip(differing, self._predict(differing), strict=True)) if differing else {}
        return [scores.get(pair, 1.0) for pair in pairs]

    @torch.inference_mode()
    def _predict(self, pairs: list[tuple[str, str]]) -> list[float]:
        texts, rewrites = map(list, zip(*pairs, strict=True))
        whole = self._tokenizer(texts, rewrites, verbose=False)["input_ids"]
        self.truncated += sum(len(tokens) > self._limit for tokens in whole)
        encoded = self._tokenizer(texts, rewrites, truncation=True, max_length=self._limit)
        scores: dict[int, float] = {}
        for batch in batches_by_length(encoded["input_ids"], _BATCH_TOKENS, _MOST_PADDING):
            chosen = {field: [values[i] for i in batch] for field, values in encoded.items()}
            padded = self._tokenizer.pad(chosen, return_tensors="pt").to(self._model.device)
            scores.update(zip(batch, self._model(**padded).logits[:, 0].tolist(), strict=True))
        return [scores[index] / 100 for index in range(len(pairs))]
