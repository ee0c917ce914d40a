"""Fit the built-in CEFR classifier and write models/cefr/weights.npz.

Run it again whenever the analyser, the word list or the features change. docs/classifier.md names the data.
"""

import csv
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import public_data
from levelmill.models.cefr.builtin import WEIGHTS, Basis, BuiltinClassifier, Reading
from levelmill.models.cefr.features import MEASURE_GROUPS, Floats
from levelmill.rules.levels import Level

LABELS = Path(__file__).with_name("data") / "levels.tsv"

# Chosen on the development data of measure_levels.py. Results are flat over a wide range around them.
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
    "runs": 0.08,
    "lemmas": 0.08,
}
# Runs of tags tell the genre more than the level, so a paragraph's head leans less on them.
PARAGRAPH_PRIORS = PRIORS | {"runs": 0.03, "lemmas": 0.04, "landmarks": 2.0}

read = cache(Reading.of)


@dataclass(frozen=True)
class Example:
    source: str
    text: str
    level: float


@dataclass(frozen=True)
class Rows:
    """Examples for a least-squares fit."""

    terms: Floats
    targets: Floats


def read_labelled(data: Path) -> list[Example]:
    """The model-labelled texts, each at the mean of its two labels. A plus is half a level."""
    texts, examples = public_data.texts_by_name(data), []
    for row in public_data.read_table(LABELS, delimiter="\t", quoting=csv.QUOTE_NONE):
        span = slice(*map(int, row["span"].split("-"))) if row["span"] else slice(None)
        level = np.mean(
            [Level.parse(label[:2]) + label.count("+") / 2 for label in (row["first"], row["second"])]
        )
        examples.append(Example(row["source"], row["text"] or texts[row["source"]][span], float(level)))
    return examples


def is_check(example: Example) -> bool:
    """These have an expert's level too. They check the model's labels, and are not fitted."""
    return example.source.startswith("cefr-sp") or example.source in public_data.COURSE_TEXTS


def read_training_data(data: Path) -> tuple[list[Example], list[Example], list[Example]]:
    """The model-labelled texts, the experts' sentences and the graded documents."""
    is_reserved = public_data.reserved_by_tests(data)
    labelled = [each for each in read_labelled(data) if not is_check(each)]
    sentences = [
        Example("", text, (a + b) / 2) for text, a, b in public_data.levelled_sentences(data, "train")
    ]
    documents = [
        Example(f"levelled/{row}", *pair) for row, pair in enumerate(public_data.levelled_texts(data))
    ]
    labelled, sentences, documents = (
        [each for each in examples if read(each.text).windows and not is_reserved(each.text)]
        for examples in (labelled, sentences, documents)
    )
    return labelled, sentences, documents


def fit(labelled: list[Example], sentences: list[Example], documents: list[Example]) -> BuiltinClassifier:
    basis = choose_basis(labelled + documents[::6], sentences)

    def rows(examples: list[Example]) -> Rows:
        terms = np.array([basis.of_text(read(each.text)) for each in examples])
        return Rows(terms, np.array([each.level for each in examples]))

    longer = [each for each in labelled if read(each.text).sentences > 1]
    paragraphs, single = rows(longer), rows([each for each in labelled if read(each.text).sentences == 1])
    expert = rows(sentences)
    # The easy documents are all stories and talk. Without these, any plain explanation would pass for A1.
    plain = rows(
        [each for each in longer if 0.5 < each.level < 2.3 and not each.source.startswith("levelled")]
    )
    plain = Rows(plain.terms, np.maximum(plain.targets, 1.3))
    penalty, paragraph_penalty = (
        _penalty(basis, paragraphs.terms, each) for each in (PRIORS, PARAGRAPH_PRIORS)
    )
    heads = [
        _solve([(paragraphs, 3), (single, 1.2), (expert, 0.1)], paragraph_penalty),
        _solve([(expert, 1), (single, 1), (paragraphs, 0.3)], penalty),
        _solve([(rows(documents), 1), (plain, 0.4), (expert, 0.005)], penalty),
    ]
    return BuiltinClassifier(basis, np.array(heads))


def choose_basis(passages: list[Example], sentences: list[Example]) -> Basis:
    long, short = (
        [w for each in examples for w in read(each.text).windows] for examples in (passages, sentences)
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


def _penalty(basis: Basis, windows: Floats, priors: Mapping[str, float]) -> Floats:
    """The ridge penalty, which scales each group of terms to its prior."""
    diagonal = [np.zeros(1)]
    diagonal += [np.full(size, size / priors[group]) for group, size in MEASURE_GROUPS.items()]
    first = sum(map(len, diagonal))
    landmarks = slice(first, first + len(basis.landmarks))
    diagonal.append(np.full(len(basis.landmarks), 1e-6))
    runs = sum(" " in pattern for pattern in basis.patterns)
    for group, shares in zip(
        ("runs", "lemmas"), np.hsplit(windows[:, landmarks.stop :], [runs]), strict=True
    ):
        rarity = np.log(2 * len(shares) / (1 + np.count_nonzero(shares, axis=0))) ** 2
        diagonal.append(shares.var(axis=0) @ rarity / rarity / priors[group])
    penalty = np.diag(np.concatenate(diagonal))
    # Penalising by the landmarks' nearness to each other makes this a kernel ridge regression (Nyström).
    nearness = np.array([basis.nearness(landmark) for landmark in basis.landmarks])
    penalty[landmarks, landmarks] += nearness / priors["landmarks"]
    return penalty


def _solve(weighted: Sequence[tuple[Rows, float]], penalty: Floats) -> Floats:
    gram = penalty + sum(weight * (rows.terms.T @ rows.terms) for rows, weight in weighted)
    moments = sum(weight * (rows.targets @ rows.terms) for rows, weight in weighted)
    return np.linalg.solve(gram, moments).astype(np.float64)


def main() -> None:
    parser = public_data.data_parser(__doc__)
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    examples = read_training_data(arguments.data)
    fit(*examples).save(arguments.output)
    print("Fitted on {} labelled texts, {} sentences and {} documents.".format(*map(len, examples)))
    print(f"Wrote {arguments.output} ({arguments.output.stat().st_size // 1000} kB).")


if __name__ == "__main__":
    main()
