"""A chat model's loss on the answer alone."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from ..engines.chat import ChatFormat
from ..engines.interface import Message
from .pairs import Pair

_IGNORED = -100


@dataclass(frozen=True, slots=True)
class Tokens:
    ids: Sequence[int]
    prompt: int
    """How many of them are the prompt."""

    @property
    def answer(self) -> int:
        return len(self.ids) - self.prompt


class PairEncoder:
    """The prompt is tokenised by the engines' own code, so the model learns on what it will be sent."""

    def __init__(self, folder: Path, tokenizer: Any, max_length: int) -> None:
        self._chat = ChatFormat(folder, max_length)
        self._tokenizer = tokenizer
        closed = self._chat.tokens([Message("user", "?"), Message("assistant", ".")], open_reply=False)
        ends = [token for token in closed if token in self._chat.end_tokens] or self._chat.end_tokens
        if not ends:
            raise ValueError("it names no token that ends a reply")
        self._end = ends[-1]

    def encode(self, pair: Pair) -> Tokens | None:
        prompt = self._chat.tokens(pair.prompt)
        answer = self._tokenizer.encode(pair.answer, add_special_tokens=False, split_special_tokens=True)
        ids = array("i", [*prompt, *answer, self._end])
        return Tokens(ids, len(prompt)) if len(ids) <= self._chat.context else None


def answer_loss(model: Any, batch: Sequence[Tokens]) -> torch.Tensor:
    """Summed over the answers' tokens."""
    width = max(len(each.ids) for each in batch)
    # Padding goes on the right, where no real token attends to it, so it needs no mask.
    ids = torch.tensor([[*each.ids, *[0] * (width - len(each.ids))] for each in batch])
    labels = torch.full_like(ids, _IGNORED)
    for row, each in enumerate(batch):
        labels[row, each.prompt : len(each.ids)] = ids[row, each.prompt : len(each.ids)]
    # Logits are a vocabulary wide, so none is made for the positions that are prompt in every row.
    kept = width - min(each.prompt for each in batch)
    logits = model(input_ids=ids[:, :-1].to(model.device), logits_to_keep=kept, use_cache=False).logits
    return torch.nn.functional.cross_entropy(
        logits[:, -kept:].flatten(0, 1).float(),
        labels[:, -kept:].flatten().to(logits.device),
        ignore_index=_IGNORED,
        reduction="sum",
    )
