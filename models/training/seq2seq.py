"""Training the LSTM baseline, with early stopping and a checkpoint after each epoch."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from ...rules.errors import UsageError
from ..lstm import DESCRIPTION, Lstm, vocabulary_of
from .folder import TrainingFolder
from .pairs import Pair, Pairs
from .writer_settings import LstmTraining

Encoded = tuple[Tensor, Tensor]
Say = Callable[[str], None]


def train_lstm(pairs: Pairs, settings: LstmTraining, folder: TrainingFolder, say: Say) -> None:
    with folder.claimed(settings.model_dump() | {"pairs": pairs.fingerprint()}):
        if not folder.finished():
            _train(pairs, settings, folder, say)


def _train(pairs: Pairs, settings: LstmTraining, folder: TrainingFolder, say: Say) -> None:
    torch.manual_seed(settings.seed)
    texts = (text for pair in pairs.training for text in (pair.original, pair.answer))
    model = Lstm(vocabulary_of(texts, settings.min_count), *settings.widths, settings.dropout)
    model.to("cuda" if torch.cuda.is_available() else "cpu")

    def encode(pair: Pair) -> Encoded | None:
        both = model.ids(pair.original), model.ids(pair.answer)
        return both if max(map(len, both)) <= settings.max_length else None

    training, held_out = pairs.encoded(encode, say)
    optimiser = torch.optim.Adam(model.parameters(), settings.learning_rate)
    if saved := folder.checkpoint():
        model.load_state_dict(saved["weights"])
        optimiser.load_state_dict(saved["optimiser"])
        losses, best = saved["losses"], saved["best"]
        say(f"Resuming after epoch {len(losses) - 1}.")
    else:
        losses, best = [_held_out_loss(model, held_out, settings)], _weights(model)
        say(f"Epoch 0: held-out loss {losses[0]:.3f}")
    while (epoch := len(losses)) <= min(settings.epochs, _best_epoch(losses) + settings.patience):
        _run_epoch(model, optimiser, training, settings, epoch)
        losses.append(_held_out_loss(model, held_out, settings))
        if not math.isfinite(losses[-1]):
            raise UsageError("Training diverged; lower --learning-rate and use a new -o.")
        best = _weights(model) if _best_epoch(losses) == epoch else best
        state = {"weights": model.state_dict(), "optimiser": optimiser.state_dict()}
        folder.save_checkpoint(state | {"losses": losses, "best": best})
        say(f"Epoch {epoch}: held-out loss {losses[-1]:.3f}")
    model.load_state_dict(best)
    results = {
        "training_pairs": len(training),
        "held_out_pairs": len(held_out),
        "history": [{"epoch": epoch, "held_out_loss": loss} for epoch, loss in enumerate(losses)],
        "best_epoch": _best_epoch(losses),
    }
    with folder.publishing(DESCRIPTION, results) as draft:
        model.save(draft)


def _run_epoch(
    model: Lstm,
    optimiser: torch.optim.Optimizer,
    training: Sequence[Encoded],
    settings: LstmTraining,
    epoch: int,
) -> None:
    # An epoch's randomness depends on its number alone, so a resumed run ends with the same weights.
    torch.manual_seed(hash((settings.seed, epoch)))
    model.train()
    shuffled = [training[index] for index in torch.randperm(len(training)).tolist()]
    for sources, targets in _batches(shuffled, settings.batch_size):
        loss: Any = model.loss(sources, targets, settings.teacher_forcing) / sum(map(len, targets))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()


@torch.no_grad()
def _held_out_loss(model: Lstm, held_out: Sequence[Encoded], settings: LstmTraining) -> float:
    model.eval()
    total = sum(model.loss(*batch, 1.0).item() for batch in _batches(held_out, settings.batch_size))
    return total / sum(len(target) for _, target in held_out)


def _batches(pairs: Sequence[Encoded], size: int) -> Iterator[tuple[list[Tensor], list[Tensor]]]:
    for start in range(0, len(pairs), size):
        batch = pairs[start : start + size]
        yield [source for source, _ in batch], [target for _, target in batch]


def _best_epoch(losses: list[float]) -> int:
    return losses.index(min(losses))


def _weights(model: Lstm) -> dict[str, Tensor]:
    return {name: each.detach().to("cpu", copy=True) for name, each in model.state_dict().items()}
