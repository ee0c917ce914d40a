"""Measure the built-in CEFR classifier and the meaning scorer: the figures of docs/classifier.md."""

import csv
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from fit_classifier import (
    data_parser,
    fit,
    read_documents,
    read_jsonl,
    read_passages,
    read_sentences,
    without_test_texts,
)
from levelmill.models.cefr.builtin import BuiltinClassifier
from levelmill.models.encoder import Encoder, Int8Bert, SentenceTransformerBackend
from levelmill.models.hub import locate
from levelmill.models.settings import MINILM
from levelmill.rules.analyser import analyse
from levelmill.rules.levels import Level
from levelmill.rules.sentences import split_sentences
from levelmill.rules.words import default_word_list, grade
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold


def speed(data: Path) -> None:
    """Runs first, so that the per-word caches start empty. Loading the word tables is timed apart."""
    texts = [row["text"] for row in read_jsonl(data / "english/wikipedia.jsonl")]
    started = time.process_time()
    classifier = BuiltinClassifier.load()
    classifier.rate(["The first sentence loads the word tables."])
    loaded = time.process_time()
    ratings = classifier.rate(texts)
    for text in texts:
        grade(analyse(text), default_word_list())
    rate = len(texts) / (time.process_time() - loaded)
    words = np.mean([len(text.split()) for text in texts])
    print(
        f"speed: {rate:.0f} paragraphs of {words:.0f} words per CPU-second; loads in {loaded - started:.1f} s"
    )
    print(f"  their levels: {_histogram([rating.level for rating in ratings])}")


def documents(data: Path) -> None:
    everything = read_documents(data)
    sentences, passages = without_test_texts(read_sentences(data, "train"), data), read_passages()
    truth = np.array([each.levels[0] for each in everything])
    guesses = np.zeros_like(truth)
    shifts = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(truth, truth):
        classifier = fit(without_test_texts([everything[i] for i in train], data), sentences, passages)
        guesses[test] = [classifier.rate_reading(everything[i].reading).level for i in test]
        shifts += [_shift(classifier, everything[i].text) for i in test[::5]]
    each_level = zip(Level, f1_score(truth, guesses, average=None), strict=True)
    print(
        f"documents: weighted F1 {f1_score(truth, guesses, average='weighted'):.3f} on {len(truth)}, 5-fold"
    )
    print("  " + ", ".join(f"{level.name} {score:.2f}" for level, score in each_level))
    print(f"  within one level: {np.mean(abs(truth - guesses) <= 1):.1%}")
    print(f"  five-sentence pieces score {np.mean(shifts):+.2f} against their whole document")


def _shift(classifier: BuiltinClassifier, text: str) -> float:
    sentences = split_sentences(text)
    pieces = [" ".join(sentences[first : first + 5]) for first in range(0, len(sentences), 5)]
    whole, *parts = (rating.score for rating in classifier.rate([text, *pieces]))
    return float(np.average(parts, weights=[len(piece) for piece in pieces])) - whole


def tsar(data: Path) -> None:
    items = {row["text_id"]: row for row in read_jsonl(data / "tsar/test.jsonl")}
    labelled = read_jsonl(data / "tsar/reference-labels.jsonl")
    sets = {
        "model rewrites": read_jsonl(data / "tsar/official-labels.jsonl"),
        "teachers' rewrites": [{**row, "simplified": items[row["text_id"]]["reference"]} for row in labelled],
    }
    for name, rows in sets.items():
        for part, wanted in (("held out", False), ("development", True)):
            _agreement(f"{name}, {part}", [row for row in rows if _is_development(row["text_id"]) == wanted])


def _is_development(text_id: str) -> bool:
    """The trial paragraphs and half of the test paragraphs chose the design and the bounds."""
    paragraph = int(text_id.partition("-")[0])
    return paragraph <= 20 or paragraph % 4 == 1


def _agreement(name: str, rows: list[dict[str, str]]) -> None:
    ours = np.array(
        [rating.level for rating in BuiltinClassifier.load().rate([row["simplified"] for row in rows])]
    )
    official = np.array([Level.parse(row["official_cefr"]) for row in rows])
    target = np.array([Level.parse(row["text_id"].partition("-")[2]) for row in rows])
    accepted, on_target = ours <= target, official <= target
    print(f"{name}: {np.mean(ours == official):.1%} of {len(rows)} agree", end="; ")
    print(
        f"always A2 {np.mean(official == Level.A2):.1%}; within one {np.mean(abs(ours - official) <= 1):.1%}"
    )
    print(f"  at or under the target: the same answer for {np.mean(accepted == on_target):.1%}", end="; ")
    print(f"{on_target[accepted].mean():.1%} of those accepted are officially so")


def sentences(data: Path) -> None:
    classifier = BuiltinClassifier.load()
    for part in ("test", "dev"):
        gaps = np.array(
            [
                min(abs(classifier.rate_reading(each.reading).level - level) for level in each.levels)
                for each in read_sentences(data, part)
            ]
        )
        print(
            f"sentences, {part}: {np.mean(gaps == 0):.1%} of {len(gaps)} agree with either expert", end="; "
        )
        print(f"within one level {np.mean(gaps <= 1):.1%}")


def ranking(data: Path) -> None:
    """OneStopEnglish's elementary and advanced versions of each paragraph."""
    pairs = []
    for path in sorted((data / "english/onestop").glob("*.csv")):
        # The files' encodings differ only in their punctuation, of which the apostrophe is the commonest.
        raw = path.read_bytes()
        encoding = "mac_roman" if raw.count(b"\xd5") > raw.count(b"\x92") else "cp1252"
        with path.open(encoding=encoding, errors="replace", newline="") as file:
            pairs += [row[0:3:2] for row in list(csv.reader(file))[1:] if len(row) > 2 and row[0] and row[2]]
    classifier = BuiltinClassifier.load()
    ordered = [easy.score < hard.score for easy, hard in map(classifier.rate, pairs[::4])]
    print(f"ranking: the elementary version scores lower in {np.mean(ordered):.1%} of {len(ordered)} pairs")


def meaning(data: Path) -> None:
    items = read_jsonl(data / "tsar/test.jsonl")
    texts = [item[column] for column in ("original", "reference") for item in items]
    folder = locate(MINILM, "meaning.model").folder
    cosines = []
    for name, backend in (("int8", Int8Bert(folder)), ("float32", SentenceTransformerBackend(folder, "cpu"))):
        started = time.process_time()
        vectors = Encoder(backend, "").embed(texts)
        print(
            f"meaning, {name}: {len(set(texts)) / (time.process_time() - started):.0f} texts per CPU-second"
        )
        cosines.append((vectors[: len(items)] * vectors[len(items) :]).sum(axis=1))
    gaps = abs(cosines[0] - cosines[1])
    print(
        f"  scores differ by {gaps.mean():.3f} on average, {np.percentile(gaps, 95):.3f} at the 95th", end=" "
    )
    print(f"percentile and {gaps.max():.3f} at most")


def _histogram(levels: Sequence[Level]) -> str:
    counts = Counter(levels)
    return ", ".join(f"{level.name} {counts[level]}" for level in Level)


PARTS: dict[str, Callable[[Path], None]] = {
    part.__name__: part for part in (speed, documents, tsar, sentences, ranking, meaning)
}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    arguments = parser.parse_args()
    for name, part in PARTS.items():
        if name in arguments.only:
            part(arguments.data)


if __name__ == "__main__":
    main()
