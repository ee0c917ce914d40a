"""Fine-tuning an encoder into a CEFR classifier."""

import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup

from ...metrics.levels import adjacent_accuracy, rmse, weighted_f1
from ...rules.errors import UsageError
from ...rules.levels import Level
from ..cefr.transformer import TransformerClassifier
from ..cefr.windows import Window, Windower, longest_window, model_inputs
from ..hub import loading, locate
from ..pretrained import has_bfloat16, quietly
from .classifier_data import Example, Split
from .classifier_layers import FrozenLayers
from .classifier_settings import ClassifierTraining

Batch = list[tuple[Window, int]]
"""Windows, each with its label's index."""

_WARMUP_SHARE = 0.1


def train_classifier(
    split: Split, settings: ClassifierTraining, folder: Path, say: Callable[[str], None]
) -> dict[str, Any]:
    """Saves the model and its report in `folder`, and returns the report."""
    torch.manual_seed(settings.seed)
    chance = random.Random(settings.seed)
    levels = sorted({example.level for example in split.training})
    model, tokenizer, revision = _load(settings, levels)
    windower = Windower(tokenizer, tokenizer.model_max_length)

    def windows(examples: Sequence[Example]) -> list[list[Window]]:
        cut = windower.cut([example.text for example in examples])
        return [chance.sample(text, min(len(text), settings.max_windows or len(text))) for text in cut]

    labelled = [
        (window, levels.index(example.level))
        for example, text in zip(split.training, windows(split.training), strict=True)
        for window in text
    ]
    say(f"Training on {len(labelled):,} windows of {len(split.training):,} texts, on {model.device.type}.")
    _fit(model, labelled, settings, chance, say)
    predicted = TransformerClassifier(model, tokenizer).probabilities(windows(split.held_out)).argmax(axis=1)
    report = {
        "settings": settings.model_dump() | {"learning_rate": settings.peak_rate},
        "base_revision": revision,
        "training": {"texts": len(split.training), "windows": len(labelled)},
        "held_out": _figures(predicted.tolist(), split),
    }
    with quietly():
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    (folder / "training.json").write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
    return report


def _load(settings: ClassifierTraining, levels: Sequence[Level]) -> tuple[Any, Any, str]:
    files = locate(settings.model, "--model")
    with loading(settings.model, "--model"), quietly():
        tokenizer = AutoTokenizer.from_pretrained(files.folder, trust_remote_code=False)
        model = AutoModelForSequenceClassification.from_pretrained(
            files.folder,
            dtype=torch.float32,
            trust_remote_code=False,
            id2label={index: level.name for index, level in enumerate(levels)},
            label2id={level.name: index for index, level in enumerate(levels)},
            problem_type="single_label_classification",
            ignore_mismatched_sizes=True,
        )
        if model.config.pad_token_id is None:
            raise ValueError("it has no padding token, which an encoder would")
    # Saved with the tokeniser, so that texts are later read in windows of the size that it learnt from.
    tokenizer.model_max_length = longest_window(tokenizer, model.config, settings.window)
    return model.to("cuda" if torch.cuda.is_available() else "cpu"), tokenizer, files.revision


def _fit(
    model: Any,
    labelled: Batch,
    settings: ClassifierTraining,
    chance: random.Random,
    say: Callable[[str], None],
) -> None:
    frozen = FrozenLayers(model.train(), settings.top_layers)
    chance.shuffle(labelled)
    size = settings.batch_size
    batches = [labelled[start : start + size] for start in range(0, len(labelled), size)]
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, settings.peak_rate, fused=True)
    steps = settings.epochs * len(batches)
    schedule = get_linear_schedule_with_warmup(optimiser, int(steps * _WARMUP_SHARE), steps)  # type: ignore[no-untyped-call]
    for epoch in range(1, settings.epochs + 1):
        total = 0.0
        for index in chance.sample(range(len(batches)), len(batches)):
            with frozen.remembered(index):
                loss = _loss(model, batches[index])
            if not loss.isfinite():
                raise UsageError("Training diverged; lower --learning-rate.")
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            total += loss.item()
        say(f"Epoch {epoch} of {settings.epochs}: loss {total / len(batches):.3f}")


def _loss(model: Any, batch: Batch) -> Any:
    inputs = model_inputs([window for window, _ in batch], model.config.pad_token_id, model.device)
    labels = torch.tensor([label for _, label in batch], device=model.device)
    with torch.autocast(model.device.type, torch.bfloat16, has_bfloat16(model.device.type)):
        return model(**inputs, labels=labels).loss


def _figures(predicted: Sequence[int], split: Split) -> dict[str, Any]:
    gold = [example.level for example in split.held_out]
    commonest = max(Level, key=[example.level for example in split.training].count)
    return {
        "texts": len(gold),
        "weighted_f1": weighted_f1(predicted, gold),
        "adjacent_accuracy": adjacent_accuracy(predicted, gold),
        "rmse": rmse(predicted, gold),
        "commonest_level_weighted_f1": weighted_f1([commonest] * len(gold), gold),
    }
