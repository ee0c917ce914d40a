"""Reading the public data that the level scripts fit and measure on. docs/classifier.md gives the credits."""

import argparse
import csv
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from levelmill.rules.levels import Level
from levelmill.rules.sentences import sentence_spans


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


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_table(path: Path, **dialect: Any) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def levelled_texts(data: Path) -> list[tuple[str, Level]]:
    return [(row["text"], Level.parse(row["label"])) for row in read_table(data / "cefr/levelled-texts.csv")]


def levelled_sentences(data: Path, part: str) -> list[tuple[str, int, int]]:
    lines = (data / f"cefr/cefr-sp-{part}.tsv").read_text(encoding="utf-8").splitlines()
    return [(text, int(a) - 1, int(b) - 1) for text, a, b in (line.split("\t") for line in lines)]


def onestop(data: Path) -> dict[str, list[str]]:
    """Each paragraph's elementary, intermediate and advanced version, by article and row."""
    versions = {}
    for path in sorted((data / "english/onestop").glob("*.csv")):
        # The files' encodings differ only in their punctuation, of which the apostrophe is the commonest.
        raw = path.read_bytes()
        encoding = "mac_roman" if raw.count(b"\xd5") > raw.count(b"\x92") else "cp1252"
        with path.open(encoding=encoding, errors="replace", newline="") as file:
            for number, row in enumerate(csv.reader(file)):
                if number and len(row) > 2 and all(row[:3]):
                    versions[f"{path.stem}/{number}"] = [" ".join(cell.split()) for cell in row[:3]]
    return versions


def texts_by_name(data: Path) -> dict[str, str]:
    """The texts that data/levels.tsv points into."""
    texts = {f"levelled/{row}": text for row, (text, _) in enumerate(levelled_texts(data))}
    texts |= {f"cefr-sp/{row}": text for row, (text, _, _) in enumerate(levelled_sentences(data, "dev"))}
    for path in (data / "english/speeches").glob("*.txt"):
        texts[f"speeches/{path.stem}"] = path.read_text(encoding="utf-8")
    for name, versions in onestop(data).items():
        texts |= {f"onestop/{name}/{column}": text for column, text in enumerate(versions)}
    for line, row in enumerate(read_jsonl(data / "meaning/twins.jsonl")):
        texts[f"twins/{line}"] = " ".join(sentence["true"] for sentence in row["sentences"])
    return texts


def paragraph_spans(text: str, words: int) -> list[tuple[int, int]]:
    """Runs of whole sentences with at least so many words."""
    spans, first = [], None
    for start, end in sentence_spans(text):
        first = start if first is None else first
        if len(text[first:end].split()) >= words:
            spans.append((first, end))
            first = None
    return spans


def reserved_by_tests(data: Path) -> Callable[[str], bool]:
    """Tells whether a text shares eight words in a row with a TSAR source or the Wikipedia sample."""
    texts = [row["original"] for part in ("trial", "test") for row in read_jsonl(data / f"tsar/{part}.jsonl")]
    texts += [row["text"] for row in read_jsonl(data / "english/wikipedia.jsonl")]
    reserved = set().union(*map(_shingles, texts))
    return lambda text: not reserved.isdisjoint(_shingles(text))


def _shingles(text: str) -> set[tuple[str, ...]]:
    words = re.findall("[a-z]+", text.lower())
    return {tuple(words[start : start + 8]) for start in range(len(words) - 7)}


# The rows of levelled-texts.csv that are course material, and so carry their publisher's level.
_COURSE_ROWS = """
0 2 8 11 18 23 24 65 69 81 82 115 146 153 161 166 171 173 183 187 189 245 271 274 286 297 301 311 327 329
352 353 361 383 416 421 435 439 455 462 487 495 533 540 549 552 553 555 563 567 575 616 649 651 656 663 671
676 687 689 696 705 706 714 725 726 746 772 777 798 803 806 817 820 829 830 839 874 887 888 893 896 900 902
941 953 954 976 988 1000 1028 1039 1068 1082 1104 1145 1156 1163 1192 1206 1236 1273 1284
"""
COURSE_TEXTS = frozenset(f"levelled/{row}" for row in _COURSE_ROWS.split())
