"""Measure the built-in classifier and the decision on levels: the figures of docs/classifier.md."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import public_data
from fit_classifier import fit, is_check, read, read_labelled, read_training_data
from levelmill.methods.item import Item
from levelmill.methods.settings import MethodSettings
from levelmill.methods.target import is_simple, missed_by
from levelmill.models.cefr.builtin import BuiltinClassifier
from levelmill.rules.analyser import analyse
from levelmill.rules.levels import Level
from levelmill.rules.words import default_word_list, grade
from public_data import COURSE_TEXTS, read_jsonl
from sklearn.metrics import f1_score

FOLDS = 5
SETTINGS = MethodSettings()
shipped = cache(BuiltinClassifier.load)


def labels(data: Path) -> None:
    """The model's labels against the experts'."""
    checks = [each for each in read_labelled(data) if is_check(each)]
    experts = {
        f"cefr-sp/{row}": pair for row, (_, *pair) in enumerate(public_data.levelled_sentences(data, "dev"))
    }
    ours, first, second = zip(
        *((e.level, *experts[e.source]) for e in checks if e.source in experts), strict=True
    )
    r = np.corrcoef([ours, first, second])
    print(
        f"labels: r {r[0, 1:].mean():.2f} with an expert on {len(ours)} sentences; the experts {r[1, 2]:.2f}"
    )
    graded = {f"levelled/{row}": level for row, (_, level) in enumerate(public_data.levelled_texts(data))}
    pairs = np.array([(each.level, graded[each.source]) for each in checks if each.source in graded])
    print(f"  r {np.corrcoef(pairs.T)[0, 1]:.2f} with the publisher on {len(pairs)} paragraphs")


def folds(data: Path) -> None:
    """Each text is rated by a classifier that was fitted on no part or version of its document."""
    labelled, sentences, documents = read_training_data(data)
    texts = public_data.levelled_texts(data)
    guesses, errors, skips = np.zeros(len(texts), int), {}, {}
    for fold in range(FOLDS):
        others = ([each for each in part if _fold(each.source) != fold] for part in (labelled, documents))
        classifier = fit(next(others), sentences, next(others))
        for row, (text, level) in enumerate(texts):
            if _fold(f"levelled/{row}") == fold:
                guesses[row] = classifier.rate_reading(read(text)).level
                for paragraph in _paragraphs(text) if f"levelled/{row}" in COURSE_TEXTS else ():
                    for target in (Level.A2, Level.B1, Level.B2):
                        skipped = is_simple(_item(paragraph, target, classifier))
                        skips.setdefault((target, level - target), []).append(skipped)
        for each in labelled:
            if _fold(each.source) == fold:
                genre = each.source.removeprefix("written/").partition("/")[0]
                errors.setdefault(genre, []).append(
                    classifier.rate_reading(read(each.text)).score - each.level
                )
    score = f1_score([level for _, level in texts], guesses, average="weighted")
    print(f"documents: weighted F1 {score:.3f} on {len(texts)}")
    print(f"labelled: {_share(abs(e) <= 0.5 for each in errors.values() for e in each)} within half a level")
    print("  mean error: " + ", ".join(f"{genre} {np.mean(each):+.2f}" for genre, each in errors.items()))
    for above in range(3):
        by_target = {target.name: flags for (target, gap), flags in sorted(skips.items()) if gap == above}
        print(f"already simple, {above} above the target: {_share(np.concatenate([*by_target.values()]))}")
        print("  " + ", ".join(f"{name} {_share(flags)}" for name, flags in by_target.items()))


def _fold(source: str) -> int:
    document = source.split("/")[: 3 if source.startswith("written") else 2]
    return zlib.crc32("/".join(document).encode()) % FOLDS


def _paragraphs(text: str) -> list[str]:
    """The prose, without headings, the heads of emails and the rows of tables."""
    lines = [line for line in text.splitlines() if len(line.split()) > 7 or re.search(r"[.!?]\W?$", line)]
    prose = " ".join(line for line in lines if "\t" not in line)
    return [prose[start:end] for start, end in public_data.paragraph_spans(prose, 60)]


def _item(text: str, target: Level, classifier: BuiltinClassifier) -> Item:
    vocabulary = grade(analyse(text), default_word_list())
    return Item(text, target, classifier.rate_reading(read(text)), vocabulary, (), None, SETTINGS)


def tsar(data: Path) -> None:
    items = {row["text_id"]: row for row in read_jsonl(data / "tsar/test.jsonl")}
    teachers = read_jsonl(data / "tsar/reference-labels.jsonl")
    sets = {
        "models' rewrites": read_jsonl(data / "tsar/official-labels.jsonl"),
        "teachers' rewrites": [{**row, "simplified": items[row["text_id"]]["reference"]} for row in teachers],
    }
    for name, rows in sets.items():
        for part, wanted in (("development", True), ("held out", False)):
            _agreement(f"{name}, {part}", [row for row in rows if _is_development(row["text_id"]) == wanted])
    sources = [_item(row["original"], Level.parse(row["target_cefr"]), shipped()) for row in items.values()]
    print(f"sources: {_share(map(is_simple, sources))} already simple")


def _is_development(text_id: str) -> bool:
    """The trial paragraphs and half of the test paragraphs chose the design and the bounds."""
    paragraph = int(text_id.partition("-")[0])
    return paragraph <= 20 or paragraph % 4 == 1


def _agreement(name: str, rows: list[dict[str, Any]]) -> None:
    items = [_item(row["simplified"], Level.parse(row["text_id"][-2:]), shipped()) for row in rows]
    official = np.array([Level.parse(row["official_cefr"]) for row in rows])
    is_easy = official <= [item.target for item in items]
    accepted = np.array([not missed_by(i.rating, i.vocabulary, i.target, SETTINGS.verdict) for i in items])
    print(f"{name}: {_share(official == [item.rating.level for item in items])} get the official level")
    print(
        f"  on target {_share(accepted)}; officially {_share(is_easy)}; of ours {_share(is_easy[accepted])}"
    )


def sentences(data: Path) -> None:
    for part in ("dev", "test"):
        rows = public_data.levelled_sentences(data, part)
        agreed = (shipped().rate_reading(read(text)).level in levels for text, *levels in rows)
        print(f"sentences, {part}: {_share(agreed)} agree with either expert")


def wikipedia(data: Path) -> None:
    texts = [row["text"] for row in read_jsonl(data / "english/wikipedia.jsonl")]
    counts = Counter(rating.level for rating in shipped().rate(texts))
    print("Wikipedia: " + ", ".join(f"{level.name} {counts[level]}" for level in sorted(counts)))


def _share(flags: Iterable[Any]) -> str:
    counted = list(flags)
    return f"{np.mean(counted):.1%} of {len(counted)}"


PARTS: dict[str, Callable[[Path], None]] = {
    part.__name__: part for part in (labels, folds, tsar, sentences, wikipedia)
}


def main() -> None:
    parser = public_data.data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    arguments = parser.parse_args()
    for name in arguments.only:
        PARTS[name](arguments.data)


if __name__ == "__main__":
    main()
