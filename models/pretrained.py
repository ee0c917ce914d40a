"""Loading and running Hugging Face models through transformers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from .cefr.windows import batches_by_length
from .hub import loading, locate

# Tokens in a batch, and the share of a row that may be padding.
_BATCHES = {"cpu": (1024, 0.3), "cuda": (16_384, 1.0)}


class PairModel:
    """A sequence classifier that reads two texts together. `flag` is the setting to blame for a failure."""

    def __init__(self, name: str, flag: str, device: str) -> None:
        files = locate(name, flag)
        self.revision = files.revision
        with loading(name, flag), quietly():
            self.tokenizer = AutoTokenizer.from_pretrained(files.folder)
            model, report = AutoModelForSequenceClassification.from_pretrained(
                files.folder, dtype=torch.float32, output_loading_info=True
            )
            if report["missing_keys"]:
                raise ValueError(f"it has no weights for {min(report['missing_keys'])}")
            self._model = model.to(device).eval()
        self.config = model.config

    @torch.inference_mode()
    def logits(self, encoded: Sequence[Any]) -> torch.Tensor:
        """A row for each pair that the tokeniser has encoded."""
        device, rows = self._model.device, torch.empty(len(encoded), self.config.num_labels)
        sizes = _BATCHES.get(device.type, _BATCHES["cuda"])
        for batch in batches_by_length([inputs.input_ids for inputs in encoded], *sizes):
            padded = self.tokenizer.pad([encoded[index] for index in batch], return_tensors="pt")
            rows[batch] = self._model(**padded.to(device)).logits.cpu()
        return rows


def has_bfloat16(device: str) -> bool:
    return device.startswith("cuda") and torch.cuda.is_bf16_supported(including_emulation=False)


@contextmanager
def quietly() -> Iterator[None]:
    """Without transformers' progress bars and tables of loaded weights."""
    library: Any = logging
    verbosity, bars = library.get_verbosity(), library.is_progress_bar_enabled()
    library.set_verbosity_error()
    library.disable_progress_bar()
    try:
        yield
    finally:
        library.set_verbosity(verbosity)
        if bars:
            library.enable_progress_bar()
