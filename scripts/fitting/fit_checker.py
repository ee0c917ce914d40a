"""Fit the checker's weights and their calibration, in about 20 CPU-minutes and 3 GB.

    python scripts/fitting/fit_checker.py --data FOLDER [--calibrate-only]

It reads the twins and OneStopEnglish from the public data, and the model-written rewrites in data/.
"""

import json
import random
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from checker_examples import (
    Paragraph,
    Versions,
    light_edits,
    misaligned,
    planted,
    twins,
    whole_sentences,
    with_derived,
)
from checker_training import Trainer
from levelmill.models.checker import WEIGHTS, Checker, base_folder
from levelmill.models.checker.doubts import CALIBRATION, features
from levelmill.models.checker.tokens import tokenise
from levelmill.models.settings import ENTAILMENT
from public_data import data_parser, onestop, read_jsonl
from sklearn.linear_model import LogisticRegression

WRITTEN = Path(__file__).with_name("data")
# The features of each kind of error, and about the share of a small writer's sentences that have it.
ERRORS = {"false": (("false", "wrong"), 0.1), "omits": (("omits", "lost"), 0.03)}


def written(*names: str, held: int) -> tuple[list[Paragraph], list[Paragraph]]:
    """Paragraphs to train on, and the `held` in a hundred that are kept for the calibration."""
    rows = [planted(row) for name in names for row in read_jsonl(WRITTEN / f"rewrites-{name}.jsonl")]
    is_held = [zlib.crc32(paragraph[0][0].source.encode()) % 100 < held for paragraph in rows]
    return tuple(
        [p for p, found in zip(rows, is_held, strict=True) if found == wanted] for wanted in (False, True)
    )


def passes(
    data: Path, close: list[Paragraph], loose: list[Paragraph], chance: random.Random
) -> Iterator[tuple[list[Versions], float]]:
    """Each pass's blocks and learning rate. In the last, sound rewrites drop details, as real ones do."""
    rows = sorted(read_jsonl(data / "meaning/twins.jsonl"), key=lambda row: row["article"])
    news = [twins(row) for row in rows]
    edits = [paragraph for versions in onestop(data).values() if (paragraph := light_edits(*versions))]
    yield (
        with_derived(news, (0.4, 0, 0.4, 0.04), chance) + with_derived(edits, (0.4, 0, 0.5, 0.5), chance),
        1e-3,
    )

    shifted = [versions for paragraph in close[::4] for versions in misaligned(paragraph, chance)]
    yield with_derived(close, (0.25, 0, 1, 0.06), chance) + shifted, 8e-4

    blocks = with_derived(close[::2], (0.25, 1, 1, 0.06), chance)
    blocks += [
        [sound, *flips] for sound, _, *flips in with_derived(close[1::2], (0, 0, 1, 0), chance) if flips
    ]
    blocks += with_derived(news[::4], (0.1, 1, 0.5, 0.04), chance)
    blocks += 2 * with_derived(loose, (0.2, 1, 1, 0.06), chance)
    blocks += [
        versions for paragraph in close[1::6] + news[::12] for versions in misaligned(paragraph, chance)
    ]
    blocks += [
        versions for paragraph in close[::2] + loose for versions in whole_sentences(paragraph, chance)
    ]
    yield blocks, 7e-4


def calibrate(paragraphs: list[Paragraph]) -> dict[str, dict[str, float]]:
    """On the quantised network, with each kind of error weighted down to its share of real drafts."""
    checker = Checker()
    examples = [example for paragraph in paragraphs for versions in paragraph for example in versions]
    blocks = [tokenise(checker.tokenizer, each.block, each.source, each.rewrite) for each in examples]
    values = list(map(features, blocks, checker.infer(blocks)))
    kinds = np.array(["false" if each.false else "omits" if each.omits else "sound" for each in examples])
    fitted = {}
    for kind, (names, share) in ERRORS.items():
        rows = np.isin(kinds, (kind, "sound"))
        inputs, labels = (
            np.array([[each[name] for name in names] for each in values])[rows],
            kinds[rows] == kind,
        )
        weights = np.where(labels, share / (1 - share) * (~labels).sum() / labels.sum(), 1)
        model = LogisticRegression().fit(inputs, labels, weights)
        found = np.round([*model.intercept_, *model.coef_[0]], 2).tolist()
        fitted[kind] = dict(zip(("bias", *names), found, strict=True))
    return fitted


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--calibrate-only", action="store_true")
    arguments = parser.parse_args()
    (close, close_held), (loose, loose_held) = (
        written("articles", "notices", held=15),
        written("loose", held=25),
    )
    if not arguments.calibrate_only:
        trainer, chance = Trainer(base_folder(ENTAILMENT)), random.Random(0)
        for blocks, rate in passes(arguments.data, close, loose, chance):
            trainer.train(blocks, rate, chance)
        trainer.save(WEIGHTS)
    CALIBRATION.write_text(json.dumps(calibrate(close_held + loose_held), indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
