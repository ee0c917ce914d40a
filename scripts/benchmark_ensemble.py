"""The ensemble against one transformers pipeline per model at batch 32, as TSAR's scoring script runs them.

python scripts/benchmark_ensemble.py MODEL MODEL MODEL [--paragraphs 64] [--device cuda]
"""

import argparse
import json
import os
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from levelmill.models.cefr import load_classifier
from levelmill.models.pretrained import quietly
from levelmill.models.settings import TSAR_MODELS, ClassifierSettings
from transformers import pipeline

# Longer than any of the paragraphs, so that both sides read each one whole, whatever the models' own windows.
WINDOW = 2048


def paragraphs(data: Path, count: int) -> list[str]:
    """What a run rates: sources from Wikipedia and TSAR, and rewrites."""
    texts = set()
    for file, keys in (("english/wikipedia.jsonl", ["text"]), ("tsar/test.jsonl", ["original", "reference"])):
        rows = map(json.loads, (data / file).read_text(encoding="utf-8").splitlines())
        texts |= {row[key] for row in rows for key in keys}
    return random.Random(0).sample(sorted(texts), count)


def with_pipelines(models: list[str], device: str) -> Callable[[list[str]], list[str]]:
    with quietly():
        pipelines = [pipeline("text-classification", model, device=device) for model in models]

    def label(texts: list[str]) -> list[str]:
        answers = [one(texts, batch_size=32, truncation=True, max_length=WINDOW) for one in pipelines]
        return [max(votes, key=lambda vote: vote["score"])["label"] for votes in zip(*answers, strict=True)]

    return label


def with_ensemble(models: list[str], device: str) -> Callable[[list[str]], list[str]]:
    ensemble = load_classifier(ClassifierSettings(models=tuple(models), window=WINDOW), device)
    return lambda texts: [rating.level.name for rating in ensemble.rate(texts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(TSAR_MODELS))
    parser.add_argument("--data", type=Path, default=os.environ.get("LEVELMILL_DATA", "public-data"))
    parser.add_argument("--paragraphs", type=int, default=64)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    texts = paragraphs(arguments.data, arguments.paragraphs)
    words = [len(text.split()) for text in texts]
    print(f"{len(texts)} paragraphs of {min(words)} to {max(words)} words, mean {statistics.mean(words):.0f}")
    clock, unit = (
        (time.process_time, "CPU-second") if arguments.device == "cpu" else (time.monotonic, "second")
    )
    seconds, labels = [], []
    for name, load in (("ensemble", with_ensemble), ("pipelines", with_pipelines)):
        label = load(arguments.models, arguments.device)
        label(texts[:1])
        started = clock()
        labels.append(label(texts))
        seconds.append(clock() - started)
        print(f"{name}: {len(texts) / seconds[-1]:.2f} paragraphs per {unit}", flush=True)
    same = sum(ours == theirs for ours, theirs in zip(*labels, strict=True))
    print(f"{seconds[1] / seconds[0]:.2f} times the throughput; {same} of {len(texts)} labels are the same")
    print("Labels:", ", ".join(f"{name} {labels[1].count(name)}" for name in sorted(set(labels[1]))))


if __name__ == "__main__":
    main()
