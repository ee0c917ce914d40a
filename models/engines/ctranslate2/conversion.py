"""The child process that converts a model to int8 and checks the result against the float model."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import torch
from ctranslate2.converters import TransformersConverter
from safetensors.torch import load_file

from ..chat import ChatFormat
from ..interface import Message
from .child import Parent, fail
from .smoothing import smooth

MAX_DIVERGENCE = 0.5
"""Mean KL divergence from the float model, in nats a token. docs/engines.md has the measured values."""

_CALIBRATION = (
    Message("system", "You rewrite texts for learners of English. Keep every fact, name and number."),
    Message(
        "user",
        "Rewrite at level A2:\n\nAlthough the harbour, completed in 1874 at a cost of £2.3 million, had been "
        "designed to accommodate ocean-going vessels, persistent silting (roughly 40 cm a year) rendered it "
        'obsolete; "nobody anticipated this," the council\'s report concedes.',
    ),
    Message(
        "assistant",
        "The harbour was finished in 1874. It cost £2.3 million. It was made for big ships, but about 40 cm "
        "of mud came in every year, so people stopped using it. The council says that nobody expected this.",
    ),
    Message("user", "Is it true that antibiotics are ineffective against viruses? Explain why, briefly."),
    Message(
        "assistant",
        "Yes. They attack parts of bacteria, such as the cell wall, which viruses don't have. If you have a "
        "cold:\n- rest\n- drink water\n- see a doctor if you get worse!",
    ),
)
_CHECK = (
    Message(
        "user",
        "Make this easier to read: Researchers in Norway who monitored 1,200 migrating geese concluded that "
        "milder winters have substantially shortened the birds' journeys, to the dismay of local farmers.",
    ),
    Message(
        "assistant",
        "Scientists in Norway followed 1,200 geese as they flew south. They found that the birds do not fly "
        "as far as before, because winters are warmer now. Farmers in the area are not happy about this.",
    ),
)


def convert(source: Path, target: Path) -> float:
    """Writes the int8 model and returns its divergence from the float one."""
    chat = ChatFormat(source, context=1024)
    calibration, check = (chat.tokens(messages, open_reply=False) for messages in (_CALIBRATION, _CHECK))
    converter = _SmoothingConverter(source, calibration, check)
    converter.convert(str(target), quantization="int8_float32", force=True)
    generator = ctranslate2.Generator(str(target), compute_type="int8")
    got = torch.from_numpy(np.array(generator.forward_batch([check], return_log_probs=True)))[0]
    divergence = float((converter.expected.exp() * (converter.expected - got)).sum(-1).mean())
    if not divergence <= MAX_DIVERGENCE:
        raise ValueError(f"in int8 it strays too far from the float model ({divergence:.2f} nats a token)")
    notes = {"divergence": divergence, "bytes_per_token": converter.bytes_per_token}
    (target / "conversion.json").write_text(json.dumps(notes))
    for file in target.iterdir():
        with file.open("rb") as written:
            os.fsync(written.fileno())
    return divergence


class _SmoothingConverter(TransformersConverter):  # type: ignore[misc]
    def __init__(self, source: Path, calibration: list[int], check: list[int]) -> None:
        super().__init__(str(source))
        self._calibration, self._check = calibration, check

    def load_model(self, model_class: Any, path: str, **options: Any) -> Any:
        model = _load(model_class, Path(path), options)
        _compute_in_float32(model)
        self.expected = model(torch.tensor([self._check]), use_cache=False).logits[0].log_softmax(-1)
        smooth(model, self._calibration)
        config = model.config.get_text_config()
        width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        # CTranslate2 keeps a float32 key and value for every query head.
        self.bytes_per_token = 2 * 4 * width * config.num_attention_heads * config.num_hidden_layers
        return model


def _load(model_class: Any, folder: Path, options: dict[str, Any]) -> Any:
    """Reads the weights instead of mapping them, so that each one's memory is freed once it is int8."""
    weights = {}
    for file in folder.glob("model*.safetensors"):
        weights.update(load_file(file, backend="pread"))
    where = {"state_dict": weights} if weights else {}
    model, report = model_class.from_pretrained(
        None if weights else folder, output_loading_info=True, **where, **options
    )
    if missing := report["missing_keys"]:
        raise ValueError(f"its files lack {len(missing)} weights, such as {min(missing)}")
    return model


def _compute_in_float32(model: Any) -> None:
    """Widens one matrix at a time: bfloat16 is slow on most CPUs, and float32 doubles the memory."""
    for module in model.modules():
        if isinstance(module, torch.nn.Linear):
            module.__class__ = _Widening
        elif isinstance(module, torch.nn.Embedding):
            module.register_forward_hook(lambda module, inputs, output: output.float())
        elif not any(module.children()) and any(True for _ in module.parameters()):
            module.float()


class _Widening(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        bias = None if self.bias is None else self.bias.float()
        return torch.nn.functional.linear(input, self.weight.float(), bias)


if __name__ == "__main__":
    parent = Parent()
    try:
        parent.send(convert(Path(sys.argv[1]), Path(sys.argv[2])))
    except Exception as error:
        fail(error)
    os._exit(0)
