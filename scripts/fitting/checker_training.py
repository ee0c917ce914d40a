"""Low-rank tuning of the entailment model into the checker."""

import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from checker_examples import Example, Span, Versions
from levelmill.models.checker.network import FROZEN, Network
from levelmill.models.checker.tokens import tokenise
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

RANK, BATCH_TOKENS, LONGEST_EXAMPLE = 16, 900, 150
# A block has some 60 tokens, of which two or three are at fault.
TOKEN_WEIGHT, FAULT_WEIGHT = 0.06, 3.0
UNKNOWN = -1.0

Row = tuple[Tensor, Tensor, Tensor, Tensor]
"""Token ids, marks, the block's two labels and each token's label."""


class Trainer:
    def __init__(self, folder: Path) -> None:
        torch.manual_seed(0)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.network = network = Network(folder).requires_grad_(False)
        with safe_open(folder / "model.safetensors", "pt") as base:
            for kind in ("weight", "bias"):
                entailed, not_entailed = base.get_tensor(f"classifier.{kind}").float()
                getattr(network.block_head, kind)[0] = (not_entailed - entailed) / 2
        network.marks.weight.zero_()
        network.token_head[-1].bias.fill_(-2)
        for part in (network.marks, network.block_head, network.token_head):
            part.requires_grad_(True)
        for module in network.layers[FROZEN:].modules():
            if isinstance(module, nn.Linear):
                module.down = nn.Parameter(torch.randn(RANK, module.in_features) / module.in_features**0.5)
                module.up = nn.Parameter(torch.zeros(module.out_features, RANK))
                module.register_forward_hook(
                    lambda self, inputs, out: out + inputs[0] @ self.down.T @ self.up.T
                )
        self.fitted = {name: value for name, value in network.named_parameters() if value.requires_grad}

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path, **{name: value.detach().half().numpy() for name, value in self.fitted.items()}
        )

    def train(self, blocks: Sequence[Versions], rate: float, chance: random.Random) -> None:
        """One pass. A block's versions share a batch, so that a step sees only what tells them apart."""
        batches = list(self._batches(blocks, chance))
        chance.shuffle(batches)
        marks = self.fitted["marks.weight"]
        others = [value for value in self.fitted.values() if value is not marks]
        optimiser = torch.optim.AdamW(
            [{"params": others}, {"params": [marks], "lr": 4 * rate}], rate, (0.9, 0.98)
        )
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 20, 1, 1.6 * (1 - step / len(batches)))
        )
        losses = []
        for step, batch in enumerate(batches, 1):
            block_loss, token_loss = self._losses(batch)
            (block_loss + token_loss).backward()
            nn.utils.clip_grad_norm_(self.fitted.values(), 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            losses.append((block_loss.item(), token_loss.item()))
            if step % 25 == 0:
                print(
                    f"{step}/{len(batches)} {np.mean(losses[-25:], 0).round(3)} {time.process_time():.0f} s",
                    flush=True,
                )

    def _losses(self, batch: list[Row]) -> tuple[Tensor, Tensor]:
        ids, marks, blocks, tokens = (
            pad_sequence(list(column), batch_first=True, padding_value=padding)
            for column, padding in zip(zip(*batch, strict=True), (0, 0, UNKNOWN, UNKNOWN), strict=True)
        )
        block_logits, token_logits = self.network(ids, marks, ids != 0)

        def loss(logits: Tensor, labels: Tensor, weight: float) -> Tensor:
            known = labels != UNKNOWN
            each = binary_cross_entropy_with_logits(
                logits[known], labels[known], pos_weight=torch.tensor(weight), reduction="sum"
            )
            return each / len(batch)

        return loss(block_logits, blocks, 1), TOKEN_WEIGHT * loss(token_logits, tokens, FAULT_WEIGHT)

    def _batches(self, blocks: Sequence[Versions], chance: random.Random) -> Iterator[list[Row]]:
        groups = [[self._row(example) for example in versions] for versions in blocks]
        widths = [(max(len(row[0]) for row in rows), chance.random(), rows) for rows in groups]
        batch: list[Row] = []
        for width, _, rows in sorted(widths, key=lambda entry: entry[:2]):
            if width <= LONGEST_EXAMPLE:
                batch += rows
                if len(batch) * width >= BATCH_TOKENS:
                    yield batch
                    batch = []

    def _row(self, example: Example) -> Row:
        tokens = tokenise(self.tokenizer, example.block, example.source, example.rewrite)
        labels = torch.full([len(tokens.ids)], UNKNOWN)
        for side, marked in ((tokens.source, example.lost), (tokens.rewrite, example.wrong)):
            if marked is not None:
                labels[side] = torch.tensor([_is_inside(span, marked) for span in tokens.spans[side]])
        block = [example.false, UNKNOWN if example.omits is None else example.omits]
        return torch.tensor(tokens.ids), torch.tensor(tokens.marks), torch.tensor(block).float(), labels


def _is_inside(token: Span, marked: Sequence[Span]) -> bool:
    return any(start < token[1] <= end for start, end in marked)
