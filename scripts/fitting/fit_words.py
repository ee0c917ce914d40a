"""Write rules/word_levels.tsv from model-labelled levels, CEFR-J and word frequencies.

The labels in data/words.tsv were given without sight of any graded list. A fifth of CEFR-J and all of
Octanove's list are held out for the figures that this prints; the table that it writes uses all of CEFR-J.
"""

import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from levelmill.rules.levels import Level
from levelmill.rules.lexicon import WORD_LEVELS, zipf
from levelmill.rules.words import WordList
from public_data import data_parser, read_table

LABELS = Path(__file__).with_name("data") / "words.tsv"
# The label's share of a word's level. The rest is CEFR-J's, which is about half a level more lenient.
LABEL_WEIGHT = 0.5
# Frequency breaks their ties: so many levels for each Zipf step from the middle, and at most.
MIDDLE_FREQUENCY, PER_STEP, MOST = 3.9, 0.3, 0.25


def graded_list(path: Path) -> dict[str, int]:
    """Each common word at its easiest sense."""
    levels: dict[str, int] = {}
    for row in read_table(path):
        for word in row["headword"].split("/"):
            if word.isalpha() and word.islower():
                levels[word] = min(levels.get(word, Level.C2), Level.parse(row["CEFR"]))
    return levels


def blend(labels: Mapping[str, int], cefr_j: Mapping[str, int]) -> dict[str, float]:
    """A word that CEFR-J lacks is given the level that CEFR-J gives to words of its label and frequency."""
    terms = {word: (1, label, zipf(word)) for word, label in labels.items()}
    # CEFR-J ends at B2, so it says little of the words labelled above C1.
    shared = [word for word in labels if word in cefr_j and labels[word] < Level.C2]
    weights = np.linalg.lstsq([terms[word] for word in shared], [cefr_j[word] for word in shared])[0]
    levels = {}
    for word, label in labels.items():
        listed = cefr_j.get(word, max(weights @ terms[word], label - 0.8))
        rarity = np.clip(PER_STEP * (MIDDLE_FREQUENCY - zipf(word)), -MOST, MOST)
        level = label if " " in word else LABEL_WEIGHT * label + (1 - LABEL_WEIGHT) * listed + rarity
        levels[word] = round(float(np.clip(level, Level.A1, Level.C2)), 1)
    return levels


def hard_shares(words: WordList, truth: Mapping[str, int]) -> str:
    hard = {
        level: [words.word_level(word) > Level.B1 for word in truth if truth[word] == level]
        for level in Level
    }
    return ", ".join(f"{level.name} {np.mean(flags):.0%} of {len(flags)}" for level, flags in hard.items())


def main() -> None:
    folder = data_parser(__doc__).parse_args().data / "cefr"
    labels = {row["word"]: Level.parse(row["level"]) for row in read_table(LABELS, delimiter="\t")}
    cefr_j = graded_list(folder / "cefrj-vocabulary-profile-1.5.csv")
    fitted = {word: level for word, level in cefr_j.items() if zlib.crc32(word.encode()) % 5}
    graded = graded_list(folder / "octanove-vocabulary-profile-c1c2-1.0.csv") | cefr_j
    held_out = {word: level for word, level in graded.items() if word not in fitted}
    print("Hard at B1, of held-out words:", hard_shares(WordList(blend(labels, fitted).get), held_out))
    levels = blend(labels, cefr_j)
    print("The same, with all of CEFR-J fitted:", hard_shares(WordList(levels.get), graded))
    WORD_LEVELS.write_text("".join(f"{word}\t{level}\n" for word, level in levels.items()), encoding="utf-8")


if __name__ == "__main__":
    main()
