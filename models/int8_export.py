"""The child process that converts a model for `int8`: python -m ... KIND OUTPUT FOLDER [FILE...]"""

import sys
from collections.abc import Callable
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn


class _MeanPooled(nn.Module):
    def __init__(self, folder: Path) -> None:
        from transformers import AutoModel

        super().__init__()
        self.bert = AutoModel.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager")

    def forward(self, ids: Tensor) -> Tensor:
        states: Tensor = self.bert.encoder(self.bert.embeddings(ids)).last_hidden_state
        return states.mean(1)


class _ScaledByToken(nn.Module):
    """A layer's inputs share one scale when quantised, and LaBSE has a few that are 3,000 times the rest."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, states: Tensor) -> Tensor:
        scale = states.abs().amax(-1, keepdim=True)
        return nn.functional.linear(states / scale, self.linear.weight) * scale + self.linear.bias


class _Labse(nn.Module):
    """It is given the words' vectors, since a graph that held all 1.5 GB of them is too large to convert."""

    def __init__(self, folder: Path) -> None:
        from safetensors.torch import load_file
        from transformers import AutoModel

        super().__init__()
        self.bert = AutoModel.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager")
        self.bert.embeddings.word_embeddings = None
        for name, layer in list(self.bert.encoder.named_modules()):
            if isinstance(layer, nn.Linear):
                self.bert.encoder.set_submodule(name, _ScaledByToken(layer))
        width = self.bert.config.hidden_size
        self.linear = nn.Linear(width, width)
        self.load_state_dict(load_file(folder / "2_Dense" / "model.safetensors"), strict=False)
        self.example = torch.ones(1, 8, width)

    def forward(self, words: Tensor) -> Tensor:
        states = self.bert.encoder(self.bert.embeddings(inputs_embeds=words)).last_hidden_state
        return torch.tanh(self.linear(states[:, 0]))


def _checker(folder: Path, weights: Path) -> nn.Module:
    from .checker.network import Network

    return Network(folder).load_fitted(weights)


BUILDERS: dict[str, tuple[Callable[..., nn.Module], list[str]]] = {
    "labse": (_Labse, ["words"]),
    "bert": (_MeanPooled, ["ids"]),
    "checker": (_checker, ["ids", "marks"]),
}
"""What makes each kind of model, and the names of its inputs, which are one row of tokens each."""


def export(kind: str, output: Path, *files: Path) -> None:
    build, inputs = BUILDERS[kind]
    exact = output.with_name("float.onnx")
    model = build(*files).eval()
    torch.onnx.export(
        model,
        tuple(getattr(model, "example", torch.ones(1, 8, dtype=torch.long)) for _ in inputs),
        exact,
        input_names=inputs,
        dynamic_axes={name: {1: "tokens"} for name in inputs},
        dynamo=False,
    )
    output.mkdir()
    # Processors without VNNI overflow on weights of the full eight bits. Weights in a file of their own are
    # mapped, so the table of words costs no time to load.
    quantize_dynamic(
        exact,
        output / "model.onnx",
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,
        use_external_data_format=True,
    )


if __name__ == "__main__":
    export(sys.argv[1], *map(Path, sys.argv[2:]))
