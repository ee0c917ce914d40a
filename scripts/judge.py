"""Whether a rewrite is usable, by a level model and a meaning model that the product never uses.

A rewrite is usable when it is no harder than the 80th percentile of the teachers' references for its target,
keeps meaning no worse than their 20th percentile, invents no number, and is complete.
"""

import csv
import re
import shelve
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from fitting.public_data import reserved_by_tests
from levelmill.models.encoder import load_encoder
from levelmill.rules.levels import Level
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler
from wordfreq import zipf_frequency

LEVEL_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
MEANING_ENCODER = "sentence-transformers/all-mpnet-base-v2"
WINDOW_WORDS = 80
NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


@dataclass(frozen=True)
class Judgement:
    easy: bool = False
    faithful: bool = False
    sound: bool = False
    """Complete, with no invented number."""

    @property
    def usable(self) -> bool:
        return self.easy and self.faithful and self.sound


class Judge:
    """The level model is a ridge regression on readability measures and an embedding."""

    def __init__(self, data: Path, items: Sequence[dict[str, Any]], cache: Path) -> None:
        cache.mkdir(parents=True, exist_ok=True)
        self._vectors = shelve.open(cache / "vectors")  # noqa: SIM115
        texts, levels = _training_windows(data)
        self._scaler = StandardScaler().fit([_readability(text) for text in texts])
        self._ridge = Ridge(alpha=3).fit(self._features(texts), levels)
        targets = np.array([item["target_cefr"].upper() for item in items])
        references = [item["reference"] for item in items]
        hardness, meaning = self.hardness(references), self.meaning(items, references)
        self.hardest = {target: np.percentile(hardness[targets == target], 80) for target in set(targets)}
        self.least_meaning = {
            target: np.percentile(meaning[targets == target], 20) for target in set(targets)
        }

    def __call__(self, items: Sequence[dict[str, Any]], rewrites: Sequence[str | None]) -> list[Judgement]:
        """An undelivered row is None, and not usable."""
        texts = [rewrite or item["original"] for item, rewrite in zip(items, rewrites, strict=True)]
        scores = zip(items, rewrites, self.hardness(texts), self.meaning(items, texts), strict=True)
        return [
            Judgement(
                bool(hardness <= self.hardest[item["target_cefr"].upper()]),
                bool(meaning >= self.least_meaning[item["target_cefr"].upper()]),
                _numbers(rewrite) <= _numbers(item["original"], in_words=True) and _is_complete(rewrite),
            )
            if rewrite
            else Judgement()
            for item, rewrite, hardness, meaning in scores
        ]

    def hardness(self, texts: Sequence[str]) -> np.ndarray:
        return self._ridge.predict(self._features(texts))

    def meaning(self, items: Sequence[dict[str, Any]], texts: Sequence[str]) -> np.ndarray:
        sources = self._embed(MEANING_ENCODER, [item["original"] for item in items])
        return (sources * self._embed(MEANING_ENCODER, texts)).sum(axis=1)

    def _features(self, texts: Sequence[str]) -> np.ndarray:
        readability = self._scaler.transform([_readability(text) for text in texts])
        return np.hstack([readability, self._embed(LEVEL_ENCODER, texts)])

    def _embed(self, model: str, texts: Sequence[str]) -> np.ndarray:
        if new := [text for text in dict.fromkeys(texts) if model + text not in self._vectors]:
            vectors = load_encoder(model, "cpu", "the judge's models").embed(new)
            self._vectors.update({model + text: vector for text, vector in zip(new, vectors, strict=True)})
            self._vectors.sync()
        return np.stack([self._vectors[model + text] for text in texts])


def _training_windows(data: Path) -> tuple[list[str], list[int]]:
    """One paragraph-sized window from each document, so that length cannot give the level away."""
    is_reserved, texts, levels = reserved_by_tests(data), [], []
    with (data / "cefr/levelled-texts.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if not is_reserved(row["text"]):
                sentences = _sentences(re.sub(r"-[LR]RB-|\ufeff", "", row["text"]))
                starts = accumulate((len(sentence.split()) for sentence in sentences), initial=0)
                texts.append(
                    " ".join(s for s, at in zip(sentences, starts, strict=False) if at < WINDOW_WORDS)
                )
                levels.append(Level.parse(row["label"]))
    return texts, levels


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?]) (?=[A-Z\"'“‘])", " ".join(text.split()))


@cache
def _readability(text: str) -> tuple[float, ...]:
    words = re.findall(r"[A-Za-z]+", text) or ["a"]
    common = np.array([zipf_frequency(word, "en") for word in words if word.islower()] or [7])
    syllables = np.array([max(1, len(re.findall("[aeiouy]+", word.lower().rstrip("e")))) for word in words])
    return (
        np.log(len(words) / len(_sentences(text))),
        np.mean([len(word) for word in words]),
        syllables.mean(),
        (syllables > 2).mean(),
        common.mean(),
        *((common < zipf).mean() for zipf in (3.5, 4, 4.5, 5)),
    )


def _numbers(text: str, in_words: bool = False) -> set[str]:
    found = {number.replace(",", "") for number in re.findall(r"\d+(?:[.,]\d+)*", text)}
    words = set(re.findall("[a-z]+", text.lower())) if in_words else set()
    return found | {str(value) for value, word in enumerate(NUMBER_WORDS, 1) if word in words}


def _is_complete(text: str) -> bool:
    return bool(re.search(r"[.!?…][\"'”’)]*$", text.strip()))
