"""One Hugging Face sequence classifier whose labels are CEFR levels."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from ...rules.errors import UsageError
from ...rules.levels import Level
from ..hub import loading, locate
from ..pretrained import quietly
from .windows import Window, Windower, batches_by_length, longest_window, model_inputs

_FLAG = "--classifier"
# Tokens in a batch, and the share of a row that may be padding. A CPU's matrix products reach full speed at
# a thousand rows and it pays for every padded token; a GPU pays for every call.
_CPU_BATCH = (1024, 0.1)
_GPU_BATCH = (16_384, 1.0)


class TransformerClassifier:
    def __init__(self, model: Any, tokenizer: Any, window: int | None = None, bfloat16: bool = False) -> None:
        self.windower = Windower(tokenizer, longest_window(tokenizer, model.config, window))
        self._model = model.eval()
        self._levels = np.array(label_levels(model.config.id2label, model.name_or_path))
        self._bfloat16 = bfloat16
        self._tokens, self._slack = _CPU_BATCH if model.device.type == "cpu" else _GPU_BATCH
        # A model that reads its verdict off the last position cannot have padding put there.
        if tokenizer.padding_side != "right":
            self._slack = 0
        if model.config.pad_token_id is None:
            self._tokens = 0

    @classmethod
    def load(cls, name: str, device: str, window: int | None, bfloat16: bool) -> tuple[Self, str]:
        """The classifier and its revision."""
        files = locate(name, _FLAG)
        with loading(name, _FLAG), quietly():
            label_levels(AutoConfig.from_pretrained(files.folder, trust_remote_code=False).id2label, name)
            model, report = AutoModelForSequenceClassification.from_pretrained(
                files.folder, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
            if report["missing_keys"]:
                raise ValueError(f"it has no weights for {min(report['missing_keys'])}")
            if bfloat16:
                # Only the matrix products: the sums between layers keep their precision.
                for module in model.base_model.modules():
                    if isinstance(module, torch.nn.Linear):
                        module.bfloat16()
            tokenizer = AutoTokenizer.from_pretrained(files.folder, trust_remote_code=False)
            if len(tokenizer) <= len(tokenizer.all_special_ids):
                raise ValueError("it has no tokeniser files")
            return cls(model.to(device), tokenizer, window, bfloat16), files.revision

    def probabilities(self, texts: Sequence[Sequence[Window]]) -> NDArray[np.float64]:
        """A row for each text, the mean over its windows, and a column for each level."""
        windows = [window for text in texts for window in text]
        batches = list(batches_by_length(windows, self._tokens, self._slack))
        with torch.inference_mode(), torch.autocast(self._model.device.type, torch.bfloat16, self._bfloat16):
            logits = torch.cat([self._logits([windows[index] for index in batch]) for batch in batches])
        by_window = np.zeros((len(windows), len(Level)))
        by_window[np.ix_(np.concatenate(batches), self._levels)] = logits.cpu().double().softmax(-1).numpy()
        ends = np.cumsum([len(text) for text in texts])
        return np.stack([rows.mean(axis=0) for rows in np.split(by_window, ends[:-1])])

    def _logits(self, windows: Sequence[Window]) -> torch.Tensor:
        inputs = model_inputs(windows, self._model.config.pad_token_id or 0, self._model.device)
        logits: torch.Tensor = self._model(**inputs).logits
        return logits


def label_levels(id2label: Mapping[int, str], name: str) -> list[Level]:
    """The level of each of a model's outputs, in their order."""
    labels = [str(label) for _, label in sorted(id2label.items())]
    levels = [Level[key] for label in labels if (key := label.strip().upper()) in Level.__members__]
    if len(set(levels)) < max(len(labels), 2):
        raise UsageError(
            f"{name} is not a CEFR classifier: its labels are {', '.join(labels[:8])}. Name a level from A1 "
            f"to C2 for each in its config.json's id2label, or choose another with {_FLAG}."
        )
    return levels
