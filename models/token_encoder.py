"""Contextual vectors of each token of a text, for BERTScore."""

from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, AutoModel, AutoTokenizer

from ..metrics.bertscore import TokenVectors
from ..rules.errors import UsageError
from .cefr.windows import batches_by_length, longest_window, model_inputs
from .hub import loading, locate
from .pretrained import quietly

# 400 MB of roberta-large's vectors. A source or reference is asked for again by the copy baseline.
_CACHED_TOKENS = 100_000
_BATCH_TOKENS = 4096
_MOST_PADDING = 0.15


class TokenEncoder:
    def __init__(self, name: str, layer: int | None, device: str) -> None:
        """`layer` counts from 1, and None means the last."""
        files = locate(name, "--bertscore-model")
        self.revision = files.revision
        with loading(name, "--bertscore-model"), quietly():
            config = AutoConfig.from_pretrained(files.folder)
            if layer and layer > config.num_hidden_layers:
                raise UsageError(f"--bertscore-layer: {name} has {config.num_hidden_layers} layers")
            self.layer: int = layer or config.num_hidden_layers
            # The bert-score package puts a space before RoBERTa's first word, as every other word has one.
            spaced = {"add_prefix_space": True} if config.model_type == "roberta" else {}
            self._tokenizer = AutoTokenizer.from_pretrained(files.folder, **spaced)
            model = AutoModel.from_pretrained(files.folder, dtype=torch.float32)
            if hasattr(getattr(model, "encoder", None), "layer"):
                del model.encoder.layer[self.layer :]
            self._model = model.to(device).eval()
        self._limit = longest_window(self._tokenizer, config)
        self._cache: OrderedDict[str, TokenVectors] = OrderedDict()

    def embed(self, texts: Sequence[str]) -> list[TokenVectors]:
        if new := [text for text in dict.fromkeys(texts) if text not in self._cache]:
            self._cache.update(zip(new, self._embed_whole(new), strict=True))
        for text in texts:
            self._cache.move_to_end(text)
        vectors = [self._cache[text] for text in texts]
        held = sum(len(each.words) + len(each.markers) for each in self._cache.values())
        while held > _CACHED_TOKENS:
            dropped = self._cache.popitem(last=False)[1]
            held -= len(dropped.words) + len(dropped.markers)
        return vectors

    def _embed_whole(self, texts: list[str]) -> list[TokenVectors]:
        """A text longer than the model's context is read in consecutive windows, not cut short."""
        windows = self._tokenizer(
            [text.strip() for text in texts],
            truncation=True,
            max_length=self._limit,
            return_overflowing_tokens=True,
            return_special_tokens_mask=True,
        )
        states = self._states(windows["input_ids"])
        words: list[list[NDArray[np.float32]]] = [[] for _ in texts]
        markers: list[list[NDArray[np.float32]]] = [[] for _ in texts]
        for window, text in enumerate(windows["overflow_to_sample_mapping"]):
            special = np.array(windows["special_tokens_mask"][window], dtype=bool)
            words[text].append(states[window][~special])
            markers[text].append(states[window][special])
        return list(map(TokenVectors, map(np.concatenate, words), map(np.concatenate, markers)))

    @torch.inference_mode()
    def _states(self, windows: list[list[int]]) -> dict[int, NDArray[np.float32]]:
        states: dict[int, NDArray[np.float32]] = {}
        for batch in batches_by_length(windows, _BATCH_TOKENS, _MOST_PADDING):
            pad = self._tokenizer.pad_token_id or 0
            inputs = model_inputs([windows[index] for index in batch], pad, self._model.device)
            layers = self._model(**inputs, output_hidden_states=True).hidden_states
            unit = torch.nn.functional.normalize(layers[self.layer], dim=-1).cpu().numpy()
            states |= {index: row[: len(windows[index])] for index, row in zip(batch, unit, strict=True)}
        return states
