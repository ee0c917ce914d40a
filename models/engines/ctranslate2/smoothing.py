"""SmoothQuant (Xiao et al., 2023): moves outliers from a layer's inputs into its weights.

CTranslate2 rounds each token's activations to int8 on one scale, so one huge channel erases the others.
Dividing that channel where it is made, and multiplying the weights that read it, leaves the model's function
as it was.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch

_FAMILIES = ("llama", "mistral", "qwen2", "qwen3")
"""Architectures with the layout that `_sites` assumes. Others are converted as they are."""
_ALPHA = 0.5
"""The paper's default share of the difficulty that moves to the weights."""


@dataclass(frozen=True, slots=True)
class Site:
    maker: Any
    """A norm or a linear layer, whose output channels the readers take in."""
    readers: tuple[Any, ...]
    repeats: int = 1
    """In grouped-query attention, this many heads read each value head."""
    head: int = 1


@contextmanager
def smoothing(model: Any) -> Iterator[None]:
    """Watches the forward passes made inside the block, then rescales the model in place."""
    sites = list(_sites(model)) if model.config.model_type in _FAMILIES else []
    seen: dict[Any, list[torch.Tensor]] = {site.readers[0]: [] for site in sites}
    hooks = [
        reader.register_forward_pre_hook(lambda module, inputs: seen[module].append(_peaks(inputs[0])))
        for reader in seen
    ]
    yield
    for hook in hooks:
        hook.remove()
    for site in sites:
        _rescale(site, torch.stack(seen[site.readers[0]]).amax(0))


def _sites(model: Any) -> Iterator[Site]:
    for layer in model.model.layers:
        attention, mlp = layer.self_attn, layer.mlp
        yield Site(layer.input_layernorm, (attention.q_proj, attention.k_proj, attention.v_proj))
        yield Site(attention.v_proj, (attention.o_proj,), attention.num_key_value_groups, attention.head_dim)
        yield Site(layer.post_attention_layernorm, (mlp.gate_proj, mlp.up_proj))
        yield Site(mlp.up_proj, (mlp.down_proj,))
    # The output layer may share its weights with the embeddings, which must stay as they are.
    model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone(), requires_grad=False)
    yield Site(model.model.norm, (model.lm_head,))


def _peaks(inputs: torch.Tensor) -> torch.Tensor:
    """Each channel's peak, relative to its token: every token has its own scale, and the first is huge."""
    tokens = inputs.flatten(0, -2).float()
    return (tokens.abs() / tokens.square().mean(1, keepdim=True).sqrt().clamp(min=1e-12)).amax(0)


def _rescale(site: Site, peaks: torch.Tensor) -> None:
    weights = torch.stack([reader.weight.abs().amax(0).float() for reader in site.readers]).amax(0)
    peaks, weights = (
        each.view(-1, site.repeats, site.head).amax(1, keepdim=True).clamp(min=1e-5)
        for each in (peaks, weights)
    )
    scales = peaks**_ALPHA / weights ** (1 - _ALPHA)
    # Powers of two change no digit of a bfloat16 weight.
    scales = (scales / scales.median()).log2().round().clamp(-4, 8).exp2().to(site.maker.weight.dtype)
    for made in site.maker.parameters():
        made.div_(scales.view(-1, *[1] * (made.dim() - 1)))
    for reader in site.readers:
        reader.weight.mul_(scales.expand(-1, site.repeats, -1).flatten())
