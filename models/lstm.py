"""The KazSim paper's baseline (Toleu et al., 2025): a two-layer LSTM encoder and decoder over words."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

from .engines.interface import Reply

DESCRIPTION, _WEIGHTS = "lstm.json", "lstm.safetensors"
PAD, UNKNOWN, START, END = range(4)
_RESERVED = ("<pad>", "<unk>", "<s>", "</s>")
# It bounds the output layer, which is most of the model.
_MOST_WORDS = 50_000
_TOKEN = re.compile(r"\w+(?:[-'’]\w+)*|[^\w\s]")
_GAP_AT_A_MARK = re.compile(r" (?=[.,;:!?…%)»”])|(?<=[(«“]) ")

State = tuple[Tensor, Tensor]


def split(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFC", text))


def vocabulary_of(texts: Iterable[str], min_count: int) -> list[str]:
    counts = Counter(word for text in texts for word in split(text))
    return [*_RESERVED, *(word for word, count in counts.most_common(_MOST_WORDS) if count >= min_count)]


class Lstm(nn.Module):
    def __init__(self, words: Sequence[str], embedding: int, hidden: int, dropout: float = 0.0) -> None:
        super().__init__()
        self._description = {"embedding": embedding, "hidden": hidden, "words": list(words)}
        self._words, self._ids = words, {word: index for index, word in enumerate(words)}
        self.source_words, self.target_words = (nn.Embedding(len(words), embedding, PAD) for _ in range(2))
        self.encoder, self.decoder = (
            nn.LSTM(embedding, hidden, num_layers=2, dropout=dropout, batch_first=True) for _ in range(2)
        )
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(hidden, len(words))

    @classmethod
    def load(cls, folder: Path) -> Self:
        model = cls(**json.loads((folder / DESCRIPTION).read_bytes()))
        model.load_state_dict(load_file(folder / _WEIGHTS))
        return model.eval()

    def save(self, folder: Path) -> None:
        save_file({name: each.cpu().clone() for name, each in self.state_dict().items()}, folder / _WEIGHTS)
        (folder / DESCRIPTION).write_text(json.dumps(self._description, ensure_ascii=False), encoding="utf-8")

    def ids(self, text: str) -> Tensor:
        return torch.tensor([*(self._ids.get(word, UNKNOWN) for word in split(text)), END])

    def loss(self, sources: Sequence[Tensor], targets: Sequence[Tensor], teacher_forcing: float) -> Tensor:
        """Summed over the targets' words. Each step is fed the right word with the chance given."""
        state, fed = self._encode(sources)
        losses = []
        for wanted in self._padded(targets).T:
            logits, state = self._step(fed, state)
            losses.append(nn.functional.cross_entropy(logits, wanted, ignore_index=PAD, reduction="sum"))
            fed = wanted.where(
                torch.rand(len(wanted), device=fed.device) < teacher_forcing, logits.argmax(-1)
            )
        return torch.stack(losses).sum()

    @torch.inference_mode()
    def rewrite(self, texts: Sequence[str], limits: Sequence[int]) -> list[Reply]:
        """Greedy, in at most each text's limit of words. The unknown word is never written."""
        sources = [self.ids(text) for text in texts]
        state, fed = self._encode(sources)
        steps: list[Tensor] = []
        ended = torch.zeros_like(fed, dtype=torch.bool)
        while len(steps) < max(limits) and not ended.all():
            logits, state = self._step(fed, state)
            fed = logits[:, END:].argmax(-1) + END
            steps.append(fed)
            ended |= fed == END
        rows = zip(sources, torch.stack(steps, dim=1).tolist(), limits, strict=True)
        return [self._reply(source, written[:limit]) for source, written, limit in rows]

    def _reply(self, source: Tensor, written: list[int]) -> Reply:
        ids = written[: written.index(END)] if END in written else written
        text = _GAP_AT_A_MARK.sub("", " ".join(self._words[index] for index in ids))
        return Reply(text, len(source), len(ids), cut_off=END not in written)

    def _encode(self, sources: Sequence[Tensor]) -> tuple[State, Tensor]:
        """The decoder's first state and first word."""
        vectors = self.dropout(self.source_words(self._padded(sources)))
        packed = pack_padded_sequence(
            vectors, list(map(len, sources)), batch_first=True, enforce_sorted=False
        )
        return self.encoder(packed)[1], torch.full((len(sources),), START, device=vectors.device)

    def _step(self, fed: Tensor, state: State) -> tuple[Tensor, State]:
        hidden, state = self.decoder(self.dropout(self.target_words(fed[:, None])), state)
        return self.output(hidden[:, 0]), state

    def _padded(self, rows: Sequence[Tensor]) -> Tensor:
        return pad_sequence(list(rows), batch_first=True, padding_value=PAD).to(self.output.weight.device)
