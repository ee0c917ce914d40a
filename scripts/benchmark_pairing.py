"""How often `check` finds a paragraph's own rewrite, in OneStopEnglish's articles as a model rewrote them.

python scripts/benchmark_pairing.py [--half 0]     # the weights were chosen on half 0
"""

import argparse
import json
import os
import time
from collections import defaultdict
from pathlib import Path

from levelmill.corpus.pairing import pair_up
from levelmill.rules.sentences import split_sentences

# Each gives the rewrite as a whole, from its paragraphs.
LAYOUTS = {
    "the same paragraphs": "\n\n".join,
    "all on one line": " ".join,
    "a paragraph for each sentence": lambda texts: "\n\n".join(
        s for text in texts for s in split_sentences(text)
    ),
}


def articles(half):
    """Each article's paragraphs, with their true rewrites."""
    found = defaultdict(list)
    for line in Path(os.environ["LEVELMILL_DATA"], "meaning/twins.jsonl").read_text().splitlines():
        row = json.loads(line)
        found[row["article"]].append((row["original"], " ".join(each["true"] for each in row["sentences"])))
    return [pairs for _, pairs in sorted(found.items()) if len(pairs) > 1][half::2]


def score(documents, layout):
    """The paragraphs that got exactly their own rewrite, and all paragraphs."""
    right = total = 0
    for pairs in documents:
        source, truth = "\n\n".join(old for old, _ in pairs), dict(pairs)
        found = pair_up(source, layout([new for _, new in pairs if new]), 250)
        right += sum((pair.rewrite or "").split() == truth.get(pair.text, "?").split() for pair in found)
        total += len(found)
    return right, total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", type=int, default=1)
    documents = articles(parser.parse_args().half)
    gapped = [[(old, "" if n == 1 else new) for n, (old, new) in enumerate(pairs)] for pairs in documents]
    book = [[pair for pairs in documents for pair in pairs]]
    cases = [(name, documents, layout) for name, layout in LAYOUTS.items()]
    cases += [("the second paragraph left out", gapped, "\n\n".join), ("all as one text", book, "\n\n".join)]
    for name, chosen, layout in cases:
        began = time.process_time()
        right, total = score(chosen, layout)
        print(f"{name}: {right / total:.1%} of {total:,}, in {time.process_time() - began:.1f} CPU-seconds")


if __name__ == "__main__":
    main()
