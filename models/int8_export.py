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


BUILDERS: dict[str, tuple[Callable[..., nn.Module], list[str]]] = {
    "bert": (_MeanPooled, ["ids"]),
}
"""What makes each kind of model, and the names of its inputs, which are one row of tokens each."""


def export(kind: str, output: Path, *files: Path) -> None:
    build, inputs = BUILDERS[kind]
    exact = output.with_name("float.onnx")
    torch.onnx.export(
        build(*files).eval(),
        tuple(torch.ones(1, 8, dtype=torch.long) for _ in inputs),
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
