"""SmoothQuant (Xiao et al., 2023): moves outliers from a layer's inputs into its weights.

CTranslate2 rounds each token's activations to int8 on one scale, so one huge channel erases the others.
Dividing that channel where it is made, and multiplying the weights that read it, leaves the model's function
as it was.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import torch

_FAMILIES = ("llama", "mistral", "qwen2", "qwen3")
"""Architectures with the layout that `_sites` assumes. Others are converted as they are."""
_ALPHAS = (0.5, 0.65, 0.8, 0.95)
"""The shares of the difficulty to try moving to the weights. 0.5 everywhere fails SmolLM2-1.7B."""
_TRIAL_ROWS = 192
"""Rows of each matrix on which the shares are tried."""


@dataclass(frozen=True, slots=True)
class Site:
    maker: Any
    """A norm or a linear layer, whose output channels the readers take in."""
    readers: tuple[Any, ...]
    repeats: int = 1
    """In grouped-query attention, this many heads read each value head."""
    head: int = 1


@dataclass(frozen=True, slots=True)
class Inputs:
    """What a site's readers took in. Each token is normalised, because each gets its own int8 scale."""

    peaks: torch.Tensor
    trial: torch.Tensor
    """The first token, and others that were kept out of `peaks`."""

    @classmethod
    def of(cls, inputs: torch.Tensor) -> Self:
        tokens = torch.nn.functional.rms_norm(inputs[0].float(), inputs.shape[-1:], eps=1e-20)
        place = torch.arange(len(tokens))
        return cls(tokens[(place % 4 > 0) | (place == 0)].abs().amax(0), tokens[::4].clone())


def smooth(model: Any, calibration: list[int]) -> None:
    """Reads the calibration tokens, then rescales the model in place."""
    if model.config.model_type not in _FAMILIES:
        return
    sites = list(_sites(model))
    seen: dict[Any, Inputs] = {}
    hooks = [
        site.readers[0].register_forward_pre_hook(
            lambda reader, inputs: seen.update({reader: Inputs.of(inputs[0])})
        )
        for site in sites
    ]
    model(torch.tensor([calibration]), use_cache=False)
    for hook in hooks:
        hook.remove()
    for site in sites:
        _rescale(site, seen.pop(site.readers[0]))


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


def _rescale(site: Site, inputs: Inputs) -> None:
    def per_made_channel(read: torch.Tensor) -> torch.Tensor:
        return read.view(-1, site.repeats, site.head).amax(1, keepdim=True).clamp(min=1e-5)

    def per_read_channel(made: torch.Tensor) -> torch.Tensor:
        return made.expand(-1, site.repeats, -1).flatten()

    matrices = [reader.weight for reader in site.readers]
    weights = per_made_channel(torch.stack([each.abs().amax(0).float() for each in matrices]).amax(0))
    rows = torch.cat([each[:: max(1, len(each) // _TRIAL_ROWS)] for each in matrices]).float()
    candidates = (per_made_channel(inputs.peaks) ** alpha / weights ** (1 - alpha) for alpha in _ALPHAS)
    scales = min(
        ((each / each.median()).clamp(2**-4, 2**8) for each in candidates),
        key=lambda each: _error(inputs.trial / per_read_channel(each), rows * per_read_channel(each)),
    )
    for made in site.maker.parameters():
        made.div_(scales.view(-1, *[1] * (made.dim() - 1)))
    for matrix in matrices:
        matrix.mul_(per_read_channel(scales))


def _error(tokens: torch.Tensor, rows: torch.Tensor) -> float:
    """What int8 does to the product. All tokens attend to the first, so it counts as much as the rest."""
    exact = tokens @ rows.T
    errors = (_rounded(tokens) @ _rounded(rows).T - exact).square().sum(1) / exact.square().sum(1)
    return float(errors[0] + errors[1:].mean())


def _rounded(rows: torch.Tensor) -> torch.Tensor:
    step = rows.abs().amax(1, keepdim=True).clamp(min=1e-20) / 127
    return (rows / step).round() * step
