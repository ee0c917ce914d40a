"""The child process that converts a model to int8, a layer at a time, so that little memory is needed."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from safetensors import safe_open
from transformers import AutoConfig
from transformers.modeling_rope_utils import ROPE_INIT_FUNCTIONS

from .child import Parent, fail
from .graphs import Floats, Graph

FAMILIES = ("granite", "llama", "mistral", "qwen2", "qwen3")
"""They share one layout. Granite adds four constants, Qwen2 biases, and Qwen3 a norm on each head."""


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
        if kind not in FAMILIES:
            raise ValueError(f"the CPU engine runs {', '.join(FAMILIES)}; serve {kind} behind --endpoint")
        self.config: Any = AutoConfig.from_pretrained(folder)
        if getattr(self.config, "quantization_config", None) or self.config.hidden_act != "silu":
            raise ValueError("the CPU engine needs float weights and SiLU; serve it behind --endpoint")
        self.head_size: int = (
            getattr(self.config, "head_dim", None)
            or self.config.hidden_size // self.config.num_attention_heads
        )
        files = [safe_open(file, "pt", backend="pread") for file in folder.glob("model*.safetensors")]
        self._files = {name: file for file in files for name in file.keys()}  # noqa: SIM118

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def __getitem__(self, name: str) -> Floats:
        if name not in self:
            raise ValueError(f"its safetensors files lack {name}")
        return np.asarray(self._files[name].get_tensor(name).float())

    def constant(self, name: str, otherwise: float = 1) -> np.float32:
        return np.float32(getattr(self.config, name, otherwise))


def convert(source: Path, target: Path, on_progress: Callable[[float], None] = lambda share: None) -> None:
    model = Checkpoint(source)
    config, layers = model.config, model.config.num_hidden_layers
    target.mkdir(exist_ok=True)
    np.save(target / "embeddings.npy", model["model.embed_tokens.weight"].astype(np.float16))
    for number in range(layers + 1):
        stage, file = _stage(model, number), target / f"{number}.onnx"
        onnx.save(stage, file, save_as_external_data=True, location=f"{number}.weights", size_threshold=2**16)
        on_progress(number / layers)
    frequencies, amplitude = _rotary(model)
    shape = {
        "layers": layers,
        "key_heads": config.num_key_value_heads,
        "head_size": model.head_size,
        "frequencies": frequencies,
        "amplitude": amplitude,
    }
    (target / "shape.json").write_text(json.dumps(shape))
    for file in target.iterdir():
        with file.open("rb") as written:
            os.fsync(written.fileno())


def _stage(model: Checkpoint, number: int) -> onnx.ModelProto:
    """The rest of the layer before, then this layer up to its attention, or else the logits."""
    is_last = number == model.config.num_hidden_layers
    graph = Graph("x", *["attended"] * (number > 0), *["cos", "sin"] * (not is_last))
    if number:
        x = _after_attention(graph, model, f"model.layers.{number - 1}.")
    else:
        x = graph.op("Mul", "x", graph.constant(model.constant("embedding_multiplier")))
    if not is_last:
        return graph.model(x, *_before_attention(graph, model, f"model.layers.{number}.", x))
    head = model["model.embed_tokens.weight" if model.config.tie_word_embeddings else "lm_head.weight"]
    head /= model.constant("logits_scaling")
    return graph.model(*graph.linears(_norm(graph, model, "model.norm", x), head))


def _before_attention(graph: Graph, model: Checkpoint, layer: str, x: str) -> list[str]:
    """Queries, already scaled, then keys and values, each by token and head."""
    normed, size = _norm(graph, model, f"{layer}input_layernorm", x), model.head_size
    heads = _linears(graph, model, normed, *(f"{layer}self_attn.{letter}_proj" for letter in "qkv"))
    query, key, value = (graph.reshape(each, 0, -1, size) for each in heads)
    if f"{layer}self_attn.q_norm.weight" in model:
        query = _norm(graph, model, f"{layer}self_attn.q_norm", query)
        key = _norm(graph, model, f"{layer}self_attn.k_norm", key)
    query = graph.op("Mul", query, graph.constant(model.constant("attention_multiplier", size**-0.5)))
    return [graph.rotary(query, size), graph.rotary(key, size), value]


def _after_attention(graph: Graph, model: Checkpoint, layer: str) -> str:
    def add(x: str, inner: str, name: str) -> str:
        (change,) = _linears(graph, model, inner, layer + name)
        return graph.op(
            "Add", x, graph.op("Mul", change, graph.constant(model.constant("residual_multiplier")))
        )

    x = add("x", "attended", "self_attn.o_proj")
    normed = _norm(graph, model, f"{layer}post_attention_layernorm", x)
    gate, up = _linears(graph, model, normed, f"{layer}mlp.gate_proj", f"{layer}mlp.up_proj")
    return add(x, graph.op("Mul", graph.op("QuickGelu", gate, alpha=1.0), up), "mlp.down_proj")


def _norm(graph: Graph, model: Checkpoint, name: str, x: str) -> str:
    return graph.norm(x, model[f"{name}.weight"], model.config.rms_norm_eps)


def _linears(graph: Graph, model: Checkpoint, x: str, *names: str) -> list[str]:
    products = graph.linears(x, *(model[f"{name}.weight"] for name in names))
    return [
        graph.op("Add", product, graph.constant(model[f"{name}.bias"]))
        if f"{name}.bias" in model
        else product
        for name, product in zip(names, products, strict=True)
    ]


def _rotary(model: Checkpoint) -> tuple[list[float], float]:
    rope, size = model.config.rope_parameters, model.head_size
    if rope["rope_type"] == "default":
        return [rope["rope_theta"] ** (-at / size) for at in range(0, size, 2)], 1.0
    frequencies, amplitude = ROPE_INIT_FUNCTIONS[rope["rope_type"]](model.config)
    return frequencies.tolist(), amplitude


if __name__ == "__main__":
    parent = Parent()
    try:
        convert(Path(sys.argv[1]), Path(sys.argv[2]), parent.send)
    except Exception as error:
        fail(error)
    parent.send("done")
    os._exit(0)
