"""DeBERTa-v3 with the checker's fitted additions: marks on the tokens, low-rank changes, and two heads.

It is written out because transformers projects all 512 relative positions in every layer of every call, which
for one sentence costs more than the sentence does.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ..cefr.windows import batches_by_length
from .doubts import Logits
from .tokens import LONGEST, MARKS, Tokens

WIDTH, HEADS, LAYERS, BUCKETS = 384, 6, 12, 256
FROZEN = 3
"""Fitting leaves the lowest layers alone, and the marks enter above them."""
MIDDLE = 8
"""The token head reads this layer too: by the last one, an entailment model's tokens have grown alike."""
_BATCH_TOKENS = 8192


class Network(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        base = {name: value.float() for name, value in load_file(folder / "model.safetensors").items()}
        self.words = nn.Buffer(base["deberta.embeddings.word_embeddings.weight"])
        self.norm = _norm(base, "deberta.embeddings.LayerNorm")
        positions = _norm(base, "deberta.encoder.LayerNorm")(base["deberta.encoder.rel_embeddings.weight"])
        self.layers = nn.ModuleList(
            _Layer(base, f"deberta.encoder.layer.{number}", positions) for number in range(LAYERS)
        )
        self.buckets = nn.Buffer(_buckets())
        self.pooler = _linear(base, "pooler.dense")
        self.marks = nn.Embedding(MARKS, WIDTH)
        self.block_head = nn.Linear(WIDTH, 2)
        self.token_head = nn.Sequential(nn.Linear(2 * WIDTH, 128), nn.GELU(), nn.Linear(128, 1))

    def load_fitted(self, path: Path) -> "Network":
        """A pair `X.up` and `X.down` is a change to the weight of X. Other arrays replace their namesakes."""
        with np.load(path) as arrays, torch.no_grad():
            fitted = {name: torch.from_numpy(array).float() for name, array in arrays.items()}
            for name, value in fitted.items():
                module, _, kind = name.rpartition(".")
                if kind == "up":
                    self.get_parameter(f"{module}.weight").add_(value @ fitted[f"{module}.down"])
                elif kind != "down":
                    self.get_parameter(name).copy_(value)
        return self.eval()

    def forward(self, ids: Tensor, marks: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits: for each row, that it is false and that it omits; for each token, that it is at fault."""
        length = ids.shape[1]
        buckets = self.buckets[LONGEST - length : LONGEST + length]
        states = middle = self.norm(functional.embedding(ids, self.words))
        for number, layer in enumerate(self.layers):
            if number == FROZEN:
                states = states + self.marks(marks)
            if number == MIDDLE:
                middle = states
            states = layer(states, buckets, mask)
        blocks = self.block_head(functional.gelu(self.pooler(states[:, 0])))
        return blocks, self.token_head(torch.cat([middle, states], -1))[..., 0]


@torch.inference_mode()
def infer(network: Network, blocks: Sequence[Tokens]) -> list[Logits]:
    found = {}
    for batch in batches_by_length([list(tokens.ids) for tokens in blocks], _BATCH_TOKENS, slack=0.5):
        ids, marks = (
            pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(network.buckets.device)
            for rows in ([blocks[at].ids for at in batch], [blocks[at].marks for at in batch])
        )
        lengths = torch.tensor([[len(blocks[at].ids)] for at in batch])
        mask = (torch.arange(ids.shape[1]) < lengths).to(ids.device)
        whole, each = (logits.cpu().numpy() for logits in network(ids, marks, mask))
        for row, at in enumerate(batch):
            found[at] = Logits.of(whole[row], each[row, : len(blocks[at].ids)])
    return [found[at] for at in range(len(blocks))]


class _Layer(nn.Module):
    def __init__(self, base: Mapping[str, Tensor], name: str, positions: Tensor) -> None:
        super().__init__()
        self.query = _linear(base, f"{name}.attention.self.query_proj")
        self.key = _linear(base, f"{name}.attention.self.key_proj")
        self.value = _linear(base, f"{name}.attention.self.value_proj")
        self.output = _linear(base, f"{name}.attention.output.dense")
        self.attention_norm = _norm(base, f"{name}.attention.output.LayerNorm")
        self.widen = _linear(base, f"{name}.intermediate.dense")
        self.narrow = _linear(base, f"{name}.output.dense")
        self.norm = _norm(base, f"{name}.output.LayerNorm")
        self.position_keys = nn.Buffer(_heads(self.key(positions[None]))[0].detach().contiguous())
        self.position_queries = nn.Buffer(_heads(self.query(positions[None]))[0].detach().contiguous())

    def forward(self, states: Tensor, buckets: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = (_heads(project(states)) for project in (self.query, self.key, self.value))
        to_position = _by_token(query @ self.position_keys[:, BUCKETS - buckets].transpose(1, 2))
        from_position = _by_token(key @ self.position_queries[:, BUCKETS + buckets].transpose(1, 2))
        scores = query @ key.transpose(2, 3) + to_position + from_position.transpose(2, 3)
        scores = scores / math.sqrt(3 * WIDTH / HEADS)
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None, None], -math.inf)
        attended = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        states = self.attention_norm(states + self.output(attended))
        result: Tensor = self.norm(states + self.narrow(functional.gelu(self.widen(states))))
        return result


def _buckets() -> Tensor:
    """For each distance from -LONGEST on: itself if it is short, and on a logarithmic scale beyond."""
    distances, near = torch.arange(-LONGEST, LONGEST), BUCKETS // 2
    far = (distances.abs().clamp(min=near) / near).log() / math.log((2 * BUCKETS - 1) / near)
    buckets = torch.where(
        distances.abs() <= near, distances, ((far * (near - 1)).ceil() + near) * distances.sign()
    )
    return buckets.long().clamp(1 - BUCKETS, BUCKETS - 1)


def _by_token(by_distance: Tensor) -> Tensor:
    """From a column for each distance, -n to n - 1, to a column for each of the n tokens."""
    rows, heads, n, _ = by_distance.shape
    skewed = by_distance.flatten(2)[..., n:].reshape(rows, heads, n, 2 * n - 1)
    return skewed[..., :n]


def _heads(states: Tensor) -> Tensor:
    return states.reshape(states.shape[0], -1, HEADS, WIDTH // HEADS).transpose(1, 2)


def _linear(base: Mapping[str, Tensor], name: str) -> nn.Linear:
    outputs, inputs = base[f"{name}.weight"].shape
    layer = nn.Linear(inputs, outputs, device="meta")
    layer.load_state_dict({kind: base[f"{name}.{kind}"] for kind in ("weight", "bias")}, assign=True)
    return layer


def _norm(base: Mapping[str, Tensor], name: str) -> nn.LayerNorm:
    layer = nn.LayerNorm(WIDTH, eps=1e-7)
    layer.load_state_dict({kind: base[f"{name}.{kind}"] for kind in ("weight", "bias")})
    return layer
