"""Texts of any length as the token windows that a transformer reads, batched by length."""

import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import torch

Window = list[int]
"""Token ids, special tokens included."""


class Windower:
    def __init__(self, tokenizer: Any, size: int) -> None:
        self._tokenizer = tokenizer
        probe = tokenizer("a", return_special_tokens_mask=True)
        ids, special = probe["input_ids"], probe["special_tokens_mask"]
        self._opening: Window = ids[: special.index(0)]
        self._closing: Window = ids[len(ids) - special[::-1].index(0) :]
        self._room = size - len(self._opening) - len(self._closing)
        self.key = (_fingerprint(tokenizer), size)
        """Equal for two windowers that give the same windows."""

    def cut(self, texts: Sequence[str]) -> list[list[Window]]:
        """Each text in as few windows as fit, of equal size so that their plain mean is fair."""
        encoded = self._tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]
        return [self._split(ids) for ids in encoded]

    def _split(self, ids: list[int]) -> list[Window]:
        count = max(math.ceil(len(ids) / self._room), 1)
        cuts = [len(ids) * index // count for index in range(count + 1)]
        return [self._opening + ids[start:end] + self._closing for start, end in pairwise(cuts)]


def longest_window(tokenizer: Any, config: Any, wanted: int | None = None) -> int:
    """The size wanted, or else the tokeniser's, as far as the model has positions."""
    positions = getattr(config, "max_position_embeddings", None) or -1
    if positions < 0:
        return int(wanted or min(tokenizer.model_max_length, 512))
    # RoBERTa and its kin have 514 positions, two of which no token may take.
    return int(min(wanted or tokenizer.model_max_length, positions - positions % 8))


def batches_by_length(windows: Sequence[Window], tokens: int, slack: float) -> Iterator[list[int]]:
    """Indices, longest first. A batch has at most `tokens`, and no more of a row is padding than `slack`."""
    batch: list[int] = []
    for index in sorted(range(len(windows)), key=lambda index: -len(windows[index])):
        width = len(windows[batch[0]]) if batch else 0
        if (len(batch) + 1) * width > tokens or len(windows[index]) < width * (1 - slack):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def model_inputs(windows: Sequence[Window], pad: int, device: str) -> dict[str, torch.Tensor]:
    width = max(map(len, windows))
    ids = torch.tensor([window + [pad] * (width - len(window)) for window in windows])
    mask = torch.arange(width) < torch.tensor([[len(window)] for window in windows])
    return {"input_ids": ids.to(device), "attention_mask": mask.long().to(device)}


def _fingerprint(tokenizer: Any) -> str:
    if not hasattr(tokenizer, "backend_tokenizer"):
        return str(tokenizer.name_or_path)
    # A saved tokeniser remembers how its last call truncated and padded.
    description = json.loads(tokenizer.backend_tokenizer.to_str()) | {"truncation": None, "padding": None}
    return hashlib.sha256(json.dumps(description).encode()).hexdigest()
