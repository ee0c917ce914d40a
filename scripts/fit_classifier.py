"""Fit the built-in CEFR classifier and write models/cefr/weights.npz.

Run it again whenever the analyser, the word list or the features change. docs/classifier.md names the data.
"""

import argparse
import csv
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from levelmill.models.cefr.builtin import WEIGHTS, Basis, BuiltinClassifier, Reading
from levelmill.models.cefr.features import MEASURE_GROUPS, Floats
from levelmill.rules.levels import Level
from levelmill.rules.sentences import split_sentences

PASSAGES = Path(__file__).with_name("levelled_passages.tsv")

# Chosen on the development data of benchmark_classifier.py. Results are flat over a wide range around them.
LANDMARKS = 600
PATTERNS_OF_EACH_KIND = 700
# The variance of the level that each group of terms is expected to explain; less is more regularised.
PRIORS = {
    "difficulty per word": 0.02,
    "difficulty per distinct word": 0.02,
    "difficulty per sentence": 0.16,
    "hardest": 0.02,
    "grammar": 0.01,
    "sentence length": 0.06,
    "repetition": 0.02,
    "landmarks": 4.0,
    "runs": 0.2,
    "lemmas": 0.01,
}
# What one example counts for in the passage head, where a whole document counts 1.
WINDOWS_OF_A_DOCUMENT = 0.1
SENTENCE = 0.01
PASSAGE = 1.0
# The same for the genre head, which has few explanations to set against many documents.
EXPLANATION = 10.0
EXCERPT = 0.5
EXCERPT_SENTENCES = 5


@dataclass(frozen=True)
class Example:
    text: str
    levels: tuple[int, ...]
    """One for each person or model that labelled it."""
    reading: Reading

    @property
    def level(self) -> float:
        return sum(self.levels) / len(self.levels)


@dataclass(frozen=True)
class Rows:
    """Examples for a weighted least-squares fit."""

    terms: Floats
    targets: Floats | float
    weights: Floats | float


@cache
def example(text: str, *levels: int) -> Example:
    return Example(text, levels, Reading.of(text))


def read_jsonl(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_documents(data: Path) -> list[Example]:
    with (data / "cefr/levelled-texts.csv").open(encoding="utf-8", newline="") as file:
        return [example(row["text"], Level.parse(row["label"])) for row in csv.DictReader(file)]


def read_sentences(data: Path, part: str) -> list[Example]:
    lines = (data / f"cefr/cefr-sp-{part}.tsv").read_text(encoding="utf-8").splitlines()
    return [example(text, int(a) - 1, int(b) - 1) for text, a, b in (line.split("\t") for line in lines)]


def read_passages() -> list[Example]:
    with PASSAGES.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [example(row["text"], Level.parse(row["level"])) for row in rows]


def without_test_texts(examples: Sequence[Example], data: Path) -> list[Example]:
    is_reserved = reserved_by_tests(data)
    return [kept for kept in examples if not is_reserved(kept.text)]


def reserved_by_tests(data: Path) -> Callable[[str], bool]:
    """Tells whether a text shares eight words in a row with a TSAR source or the Wikipedia sample."""
    texts = [row["original"] for part in ("trial", "test") for row in read_jsonl(data / f"tsar/{part}.jsonl")]
    texts += [row["text"] for row in read_jsonl(data / "english/wikipedia.jsonl")]
    reserved = set().union(*map(_shingles, texts))
    return lambda text: not reserved.isdisjoint(_shingles(text))


def _shingles(text: str) -> set[tuple[str, ...]]:
    words = re.findall("[a-z]+", text.lower())
    return {tuple(words[start : start + 8]) for start in range(len(words) - 7)}


def fit(documents: list[Example], sentences: list[Example], passages: list[Example]) -> BuiltinClassifier:
    basis = choose_basis(documents, sentences)
    whole, single, written = (_rows(basis, examples) for examples in (documents, sentences, passages))
    windows = _window_rows(basis, documents)
    penalty = _penalty(basis, windows.terms)
    parts = [example(part, *each.levels) for each in passages for part in split_sentences(each.text)]
    passage_rows = [
        whole,
        windows,
        Rows(single.terms, single.targets, SENTENCE),
        Rows(written.terms, written.targets, PASSAGE),
    ]
    heads = [
        _solve(passage_rows, penalty),
        _solve([single, _rows(basis, parts)], penalty),
        _solve(_genre_rows(whole, _rows(basis, list(map(_excerpt, documents))), written), penalty),
    ]
    return BuiltinClassifier(basis, np.array(heads))


def choose_basis(documents: list[Example], sentences: list[Example]) -> Basis:
    long, short = (
        [w for each in examples for w in each.reading.windows] for examples in (documents, sentences)
    )
    measures = np.array([window.measures for window in long])
    mean, scale = measures.mean(axis=0), measures.std(axis=0) + 1e-3
    random = np.random.default_rng(0)
    chosen = [
        windows[index].measures
        for windows, count in ((long, LANDMARKS * 4 // 5), (short, LANDMARKS // 5))
        for index in random.permutation(len(windows))[:count]
    ]
    # Rounded now as they will be when saved, so that the heads are fitted to what ships.
    landmarks = ((np.array(chosen) - mean) / scale).astype(np.float16).astype(np.float64)
    commonest = [name for name, _ in Counter(p for w in long + short for p in w.patterns).most_common()]
    runs = [name for name in commonest if " " in name][:PATTERNS_OF_EACH_KIND]
    lemmas = [name for name in commonest if " " not in name][:PATTERNS_OF_EACH_KIND]
    return Basis(mean, scale, landmarks, (*runs, *lemmas))


def _rows(basis: Basis, examples: list[Example]) -> Rows:
    worded = [each for each in examples if each.reading.windows]
    terms = np.array([basis.of_text(each.reading) for each in worded])
    return Rows(terms, np.array([each.level for each in worded]), 1.0)


def _window_rows(basis: Basis, documents: list[Example]) -> Rows:
    """Each window with its document's level. A long document counts no more than a short one."""
    pairs = [(each, window) for each in documents for window in each.reading.windows]
    return Rows(
        np.array([basis.of_window(window) for _, window in pairs]),
        np.array([each.level for each, _ in pairs]),
        np.array([WINDOWS_OF_A_DOCUMENT / len(each.reading.windows) for each, _ in pairs]),
    )


def _genre_rows(documents: Rows, excerpts: Rows, passages: Rows) -> list[Rows]:
    """The passages above A1 against all else. Excerpts keep the head from learning that they are short."""
    return [
        Rows(documents.terms, 0.0, 1.0),
        Rows(excerpts.terms, 0.0, EXCERPT),
        Rows(passages.terms, np.minimum(passages.targets, 1), EXPLANATION),
    ]


def _excerpt(document: Example) -> Example:
    sentences = split_sentences(document.text)
    first = max(len(sentences) - EXCERPT_SENTENCES, 0) // 2
    return example(" ".join(sentences[first : first + EXCERPT_SENTENCES]), *document.levels)


def _penalty(basis: Basis, windows: Floats) -> Floats:
    """The ridge penalty, which scales each group of terms to its prior."""
    diagonal = [np.zeros(1)]
    diagonal += [np.full(size, size / PRIORS[group]) for group, size in MEASURE_GROUPS.items()]
    first = sum(map(len, diagonal))
    landmarks = slice(first, first + len(basis.landmarks))
    diagonal.append(np.full(len(basis.landmarks), 1e-6))
    runs = sum(" " in pattern for pattern in basis.patterns)
    for group, shares in zip(
        ("runs", "lemmas"), np.hsplit(windows[:, landmarks.stop :], [runs]), strict=True
    ):
        rarity = np.log(2 * len(shares) / (1 + np.count_nonzero(shares, axis=0))) ** 2
        diagonal.append(shares.var(axis=0) @ rarity / rarity / PRIORS[group])
    penalty = np.diag(np.concatenate(diagonal))
    # Penalising by the landmarks' nearness to each other makes this a kernel ridge regression (Nyström).
    nearness = np.array([basis.nearness(landmark) for landmark in basis.landmarks])
    penalty[landmarks, landmarks] += nearness / PRIORS["landmarks"]
    return penalty


def _solve(parts: Sequence[Rows], penalty: Floats) -> Floats:
    gram, moments = penalty.copy(), np.zeros(len(penalty))
    for rows in parts:
        root = np.sqrt(np.broadcast_to(rows.weights, len(rows.terms)))
        scaled = rows.terms * root[:, None]
        gram += scaled.T @ scaled
        moments += (root * rows.targets) @ scaled
    return np.linalg.solve(gram, moments).astype(np.float64)


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    default = os.environ.get("LEVELMILL_DATA")
    parser.add_argument(
        "--data",
        type=Path,
        default=default,
        required=not default,
        help="the public data (default $LEVELMILL_DATA)",
    )
    return parser


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    documents = without_test_texts(read_documents(arguments.data), arguments.data)
    sentences = without_test_texts(read_sentences(arguments.data, "train"), arguments.data)
    passages = read_passages()
    fit(documents, sentences, passages).save(arguments.output)
    print(f"Fitted on {len(documents)} documents, {len(sentences)} sentences and {len(passages)} passages.")
    print(f"Wrote {arguments.output} ({arguments.output.stat().st_size // 1000} kB).")


if __name__ == "__main__":
    main()
