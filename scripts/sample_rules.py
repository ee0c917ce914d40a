"""Prints a seeded sample of the rewrite rules' outputs to read: half on gold trees, half with no parse."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random

from levelmill.rules import rewriting
from levelmill.rules.analyser import analyse
from levelmill.rules.levels import Level
from levelmill.rules.tokens import Sentence

RULES: dict[str, Callable[[Sentence], str]] = {
    "numbers": rewriting.normalise_numbers,
    "strip": rewriting.strip_clauses,
    "shortest": rewriting.shortest_clause,
    "trim": partial(rewriting.trim, budget=14),
    "split": rewriting.split_sentence,
    "replace": partial(rewriting.replace_words, target=Level.A2),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("LEVELMILL_DATA", "public-data"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=int, default=100)
    options = parser.parse_args()
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from support.treebank import gold_sentences

    lines = (options.data / "english/wikipedia.jsonl").read_text(encoding="utf-8").splitlines()
    light = [sentence for line in lines for sentence in analyse(json.loads(line)["text"])]
    parsed = [s for path in sorted(options.data.glob("ud/*.conllu")) for s in gold_sentences(path)]
    for sentences in (parsed, light):
        for rule, source, output in sample(sentences, options.size // 2, Random(options.seed)):
            print(f"{rule}\n  < {source}\n  > {output}")


def sample(sentences: Sequence[Sentence], size: int, random: Random) -> list[tuple[str, str, str]]:
    """The rules take turns, and no output is shown twice."""
    shuffled = random.sample(sentences, len(sentences))
    chosen: dict[str, tuple[str, str, str]] = {}
    for turn, (name, rule) in enumerate(RULES.items(), 1):
        for sentence in shuffled:
            if len(chosen) < size * turn // len(RULES) and (output := rule(sentence)) != sentence.text:
                chosen.setdefault(output, (name, sentence.text, output))
        random.shuffle(shuffled)
    return list(chosen.values())


if __name__ == "__main__":
    main()
