"""Training only the top of an encoder, without running the rest again in every epoch."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from ...rules.errors import UsageError

# 700,000 tokens of a base-size encoder. Batches beyond it are computed again in each epoch.
_REMEMBERED_BYTES = 2**31


class FrozenLayers:
    """Freezes all but the head and the top `trained` layers; with None, nothing."""

    def __init__(self, model: Any, trained: int | None) -> None:
        self._layers: list[Any] = []
        self._outputs: dict[int, tuple[torch.Tensor, bool]] = {}
        self._bytes = 0
        if trained is None:
            return
        stack = _stack(model)
        self._layers = list(stack)[: max(len(stack) - trained, 0)]
        model.get_input_embeddings().requires_grad_(False)
        for module in [*self._layers, getattr(model.base_model, "embeddings", torch.nn.Identity())]:
            module.requires_grad_(False).eval()

    @contextmanager
    def remembered(self, batch: int) -> Iterator[None]:
        """Around a forward pass: the frozen layers run only the first time that they see this batch."""
        if not self._layers:
            yield
        elif batch in self._outputs:
            with self._replaying(*self._outputs[batch]):
                yield
        else:
            with self._layers[-1].register_forward_hook(lambda _, __, output: self._keep(batch, output)):
                yield

    def _keep(self, batch: int, output: Any) -> None:
        states = output[0] if isinstance(output, tuple) else output
        if self._bytes < _REMEMBERED_BYTES and not states.requires_grad:
            self._outputs[batch] = (states, isinstance(output, tuple))
            self._bytes += states.nbytes

    @contextmanager
    def _replaying(self, states: torch.Tensor, in_tuple: bool) -> Iterator[None]:
        for layer in self._layers:
            layer.forward = lambda *_, **__: (states, None) if in_tuple else states
        try:
            yield
        finally:
            for layer in self._layers:
                del layer.forward


def _stack(model: Any) -> torch.nn.ModuleList:
    for module in model.base_model.modules():
        if isinstance(module, torch.nn.ModuleList) and len(module) == model.config.num_hidden_layers:
            return module
    raise UsageError(f"--top-layers: a {model.config.model_type} model has no separate layers; leave it out.")
