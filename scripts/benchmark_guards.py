"""How many planted and human-labelled errors the guards catch, and how many sound rewrites they reject.

    python scripts/benchmark_guards.py [DATA] [--split trial|test] [--wordnet FOLDER] [--words-only]

It measures the cpu preset's whole verdict, or with --words-only the checks that need no model. Opposite words
come from WordNet (Debian's wordnet-base), which the guards never read.
"""

import argparse
import asyncio
import json
import os
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap
from pathlib import Path

from levelmill.actors.crew import open_pools
from levelmill.actors.toolbox import make_tools
from levelmill.jobs.settings import load_settings
from levelmill.jobs.simplify import simplify_job
from levelmill.methods.item import Item, Rejection
from levelmill.methods.verdict import judge
from levelmill.rules.guards import find_fault
from levelmill.rules.levels import Level, Rating
from levelmill.rules.outcomes import Fault
from levelmill.rules.sentences import split_sentences
from levelmill.rules.words import Vocabulary

Pair = tuple[str, str]
Judge = Callable[[list[Pair]], Sequence[Fault | None]]

WORDNET = Path("/usr/share/wordnet")
PLANTS_PER_REFERENCE = 3
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*")
NUMBER = re.compile(r"\b\d+(?:[.,]\d+)*|\b(?:two|three|four|five|six|seven|eight|nine|ten)\b")
AUXILIARY = re.compile(r"\b(?:is|are|was|were|will|can|could|should|must|would)\b(?!['’]t| not| no\b| never)")
NEGATION = re.compile(r" not\b| never\b|(?<=[sdeo])(?<!wo)n['’]t\b")
OTHER_NAMES = ("Lisbon", "Peterson", "Nigeria", "Maria", "Toyota", "Chicago", "Ahmed", "Victoria", "Brown")


@dataclass
class Planter:
    """Each method yields every way to put one error of its kind into a sound rewrite."""

    references: list[Pair]
    antonyms: dict[str, str]
    chance: random.Random

    def insertion(self, source: str, text: str) -> Iterator[str]:
        """A sentence from another paragraph, with no name or number to give it away."""
        others = [
            s for other, written in self.references if other != source for s in split_sentences(written)
        ]
        plain = [s for s in others if len(s.split()) > 5 and not NAME.search(s) and not NUMBER.search(s)]
        sentences = split_sentences(text)
        for at in range(1, len(sentences) + 1):
            yield " ".join([*sentences[:at], self.chance.choice(plain), *sentences[at:]])

    def deletion(self, source: str, text: str) -> Iterator[str]:
        """A sentence that alone carries two or more of the source's longer words."""
        sentences = split_sentences(text)
        for at, sentence in enumerate(sentences):
            rest = " ".join(sentences[:at] + sentences[at + 1 :])
            if rest and len(long_words(sentence) & long_words(source) - long_words(rest)) >= 2:
                yield rest

    def number(self, source: str, text: str) -> Iterator[str]:
        for match in NUMBER.finditer(text):
            if match[0].isalpha():
                other = self.chance.choice([w for w in ("two", "four", "nine", "twelve") if w != match[0]])
            else:
                at = self.chance.choice([at for at, digit in enumerate(match[0]) if digit.isdigit()])
                digit = self.chance.choice([digit for digit in "123456789" if digit != match[0][at]])
                other = match[0][:at] + digit + match[0][at + 1 :]
            yield replace(text, match, other)

    def name(self, source: str, text: str) -> Iterator[str]:
        for match in NAME.finditer(text):
            yield replace(
                text, match, self.chance.choice([name for name in OTHER_NAMES if name not in source])
            )

    def negation_added(self, source: str, text: str) -> Iterator[str]:
        for match in AUXILIARY.finditer(text):
            yield replace(text, match, f"{match[0]} not")

    def negation_lost(self, source: str, text: str) -> Iterator[str]:
        for match in NEGATION.finditer(text):
            yield replace(text, match, "")

    def opposite_word(self, source: str, text: str) -> Iterator[str]:
        for match in re.finditer(r"\b[a-z]{3,}\b", text):
            if match[0] in self.antonyms:
                yield replace(text, match, self.antonyms[match[0]])

    def swapped_names(self, source: str, text: str) -> Iterator[str]:
        return swaps(text, NAME)

    def swapped_numbers(self, source: str, text: str) -> Iterator[str]:
        return swaps(text, NUMBER)


KINDS = [name for name in vars(Planter) if not name.startswith("_")]


def long_words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{5,}", text.lower()))


def replace(text: str, match: re.Match[str], new: str) -> str:
    return text[: match.start()] + new + text[match.end() :]


def swaps(text: str, pattern: re.Pattern[str]) -> Iterator[str]:
    """Exchanges neighbours, unless they are items of one list or forms of one name."""
    found = list(pattern.finditer(text))
    for one, other in pairwise(found):
        listed = re.fullmatch(r",? (?:and |or )?(?:the )?", text[one.end() : other.start()])
        if not listed and set(one[0].split()).isdisjoint(other[0].split()):
            yield replace(replace(text, other, one[0]), one, other[0])


def read_antonyms(folder: Path) -> dict[str, str]:
    """The antonym of each word's commonest sense, in the part of speech where it is most used."""
    uses: dict[str, tuple[int, str]] = {}
    for line in (folder / "cntlist.rev").read_text().splitlines():
        key, _, count = line.split()
        word, part = key.split("%")
        uses[word] = max(uses.get(word, (0, "")), (int(count), part[0]))
    antonyms = {}
    for code, part in (("1", "noun"), ("2", "verb"), ("3", "adj"), ("4", "adv")):
        senses = {line[:8]: line.split() for line in (folder / f"data.{part}").read_text().splitlines()}
        for entry in map(str.split, (folder / f"index.{part}").read_text().splitlines()):
            if "!" not in entry or uses.get(entry[0], (0, ""))[1] != code:
                continue
            sense = senses[entry[-int(entry[2])]]
            for at in (at for at, field in enumerate(sense) if field == "!" and sense[at + 3].isalnum()):
                own, other = int(sense[at + 3][:2], 16), int(sense[at + 3][2:], 16)
                opposite = senses[sense[at + 1]][2 + 2 * other].split("(")[0]
                if sense[2 + 2 * own].split("(")[0] == entry[0] and opposite in uses and opposite.isalpha():
                    antonyms[entry[0]] = opposite
    return antonyms


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def build_cases(
    data: Path, split: str = "test", wordnet: Path = WORDNET, seed: int = 0
) -> dict[str, list[Pair]]:
    """Source and rewrite pairs by kind. Only the kinds that start with "sound" should pass."""
    references = [(row["original"], row["reference"]) for row in read_rows(data / "tsar" / f"{split}.jsonl")]
    labelled = read_rows(data / "meaning" / "factuality.jsonl")
    errors = ("deletion", "insertion", "substitution")
    cases = {
        "sound: teachers' references": references,
        "sound: labelled free of errors": [
            (row["original"], row["simplified"]) for row in labelled if all(row.get(e) == 0 for e in errors)
        ],
    }
    planter = Planter(references, read_antonyms(wordnet), random.Random(seed))
    for kind in KINDS:
        planted = cases[f"planted: {kind.replace('_', ' ')}"] = []
        for source, text in references:
            options = list(getattr(planter, kind)(source, text))
            chosen = planter.chance.sample(options, min(len(options), PLANTS_PER_REFERENCE))
            planted += [(source, option) for option in chosen]
    for error in errors:
        cases[f"labelled major: {error}"] = [
            (row["original"], row["simplified"]) for row in labelled if row.get(error) == 2
        ]
    return cases


def report(judge: Judge, cases: dict[str, list[Pair]]) -> None:
    """An error planted in a reference that the judge rejects anyway proves nothing, so it is left out."""
    references = cases["sound: teachers' references"]
    rejected = {source for (source, _), fault in zip(references, judge(references), strict=True) if fault}
    print("| kind | cases | rejected |\n|---|---|---|")
    for kind, pairs in cases.items():
        counted = [pair for pair in pairs if not (kind.startswith("planted") and pair[0] in rejected)]
        share = sum(fault is not None for fault in judge(counted)) / max(len(counted), 1)
        print(f"| {kind} | {len(counted)} | {share:.0%} |", flush=True)


def guards(pairs: list[Pair]) -> list[Fault | None]:
    return [find_fault(source, rewrite) for source, rewrite in pairs]


async def report_verdict(cases: dict[str, list[Pair]]) -> None:
    settings = load_settings({"preset": "cpu", "method": "mrs-rule"})  # the method with no language model
    job, loop = simplify_job(settings), asyncio.get_running_loop()
    async with open_pools(job.pools, job.cluster) as pools:
        tools = make_tools(pools, job.cluster)

        async def fault(source: str, rewrite: str) -> Fault | None:
            item = Item(source, Level.B1, Rating(Level.C1, 4), Vocabulary(0, ()), (), None, settings)
            found = await judge(item, tools, rewrite, round=1) if rewrite != source else None
            return found.fault if isinstance(found, Rejection) else None

        async def faults(pairs: list[Pair]) -> list[Fault | None]:
            return await asyncio.gather(*starmap(fault, pairs))

        await asyncio.to_thread(
            report, lambda pairs: asyncio.run_coroutine_threadsafe(faults(pairs), loop).result(), cases
        )


def time_guards(references: list[Pair]) -> None:
    """Trailing spaces make a text new to the guards' cache of passages, while its words stay known."""
    guards(references)
    for label, source_suffix, suffix in (
        ("a new rewrite of a known source", "", " "),
        ("a new pair", "  ", "  "),
    ):
        start = time.process_time()
        guards([(source + source_suffix, rewrite + suffix) for source, rewrite in references])
        print(f"{label}: {1000 * (time.process_time() - start) / len(references):.1f} CPU ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("LEVELMILL_DATA", "public-data"))
    parser.add_argument("--split", choices=("trial", "test"), default="test")
    parser.add_argument("--wordnet", type=Path, default=WORDNET)
    parser.add_argument("--words-only", action="store_true")
    arguments = parser.parse_args()
    for folder in (arguments.data, arguments.wordnet):
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    cases = build_cases(arguments.data, arguments.split, arguments.wordnet)
    if arguments.words_only:
        report(guards, cases)
        time_guards(cases["sound: teachers' references"])
    else:
        asyncio.run(report_verdict(cases))


if __name__ == "__main__":
    main()
