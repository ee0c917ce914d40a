"""How many usable paragraphs `ladder` gives, and how fast, by a judge that no method uses.

    python scripts/benchmark_ladder.py usable    the cpu preset on every item
    python scripts/benchmark_ladder.py rate      beside other methods on the same model, on 30 fixed items
    python scripts/benchmark_ladder.py replay    choosing among real drafts, served by a local endpoint

It reads the TSAR items under $LEVELMILL_DATA, and keeps what it has measured in --cache.
"""

import argparse
import json
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from harness import DATA, Measured, measure, read_items, records_of
from judge import Judge
from levelmill.jobs.settings import load_settings

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.endpoint import Endpoint

Items = Sequence[dict[str, Any]]
MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
RATE_ITEMS = 30
RATE_METHODS = "ladder,ladder-1,unchecked,prompt,mrs-joint,saga,ez-scalar-lex"
# `unchecked` has no method of its own in the product, so it is plugged in.
VARIANTS = {"ladder-1": {"max_rounds": 1}, "unchecked": {"method": "unchecked_pass:unchecked"}}


def share(flags: Sequence[bool]) -> str:
    """With a 95% bootstrap interval."""
    means = np.random.default_rng(0).choice(flags, (2000, len(flags))).mean(axis=1)
    return f"{np.mean(flags):.2f} ({np.percentile(means, 2.5):.2f} to {np.percentile(means, 97.5):.2f})"


def run(name: str, items: Items, options: argparse.Namespace, **flags: Any) -> Measured:
    flags = {"preset": "cpu", "model": MODEL} | VARIANTS.get(name, {"method": name}) | flags
    settings = load_settings(flags, {"engine": {"threads": options.threads}})
    return measure(settings, records_of(items), None if "endpoint" in flags else options.cache)


def usable_of(judge: Judge, items: Items, measured: Measured) -> list[bool]:
    return [each.usable for each in judge(items, [outcome.simplified for outcome in measured.outcomes])]


def usable(judge: Judge, items: Items, options: argparse.Namespace) -> None:
    measured = run("ladder", items, options)
    for name, column in (("teachers", "reference"), ("the source copied", "original")):
        print(f"{name}: {share([each.usable for each in judge(items, [item[column] for item in items])])}")
    flags = usable_of(judge, items, measured)
    print(f"ladder: {share(flags)}")
    for target in sorted({item["target_cefr"] for item in items}):
        at_target = [flag for flag, item in zip(flags, items, strict=True) if item["target_cefr"] == target]
        print(f"  {target}: {share(at_target)}")
    print(dict(Counter(outcome.status.value for outcome in measured.outcomes)))
    print(f"per item: {measured.cpu_seconds / len(items):.1f} CPU-s, {measured.seconds / len(items):.1f} s")
    outputs = [item | {"simplified": o.simplified} for item, o in zip(items, measured.outcomes, strict=True)]
    (options.cache / "ladder.jsonl").write_text("".join(json.dumps(row) + "\n" for row in outputs))


def rate(judge: Judge, items: Items, options: argparse.Namespace) -> None:
    """Each of the first 30 paragraphs once, at A2 and B1 by turns."""
    by_source = defaultdict(list)
    for item in sorted(items, key=lambda item: item["text_id"]):
        by_source[item["original"]].append(item)
    chosen = [pair[number % 2] for number, pair in enumerate(by_source.values())][:RATE_ITEMS]
    print("| method | usable | calls | CPU-s | seconds | usable per CPU-minute |\n|---|---|---|---|---|---|")
    for name in options.methods.split(","):
        measured = run(name, chosen, options)
        flags, size = usable_of(judge, chosen, measured), len(chosen)
        costs = (measured.calls / size, measured.cpu_seconds / size, measured.seconds / size)
        cells = [
            name,
            share(flags),
            *(f"{cost:.1f}" for cost in costs),
            f"{60 * sum(flags) / measured.cpu_seconds:.1f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def replay(judge: Judge, items: Items, options: argparse.Namespace) -> None:
    """Each call is answered with another submitted system's draft for that item, in a seeded order."""
    submitted = defaultdict(list)
    for row in read_items(DATA / "tsar" / "systems.jsonl"):
        submitted[row["text_id"]].append(row["simplified"])
    drafts = {}
    for item in items:
        order = random.Random(item["text_id"]).sample(
            submitted[item["text_id"]], len(submitted[item["text_id"]])
        )
        drafts[" ".join(item["original"].split()), item["target_cefr"].upper()] = order
    turns = defaultdict(count)

    def reply(body: dict[str, Any]) -> str:
        system, user = (message["content"] for message in body["messages"][:2])
        key = next(key for key in drafts if key[0].startswith(user[:60]) and f"level {key[1]}" in system)
        return drafts[key][next(turns[key])]

    with Endpoint(reply) as endpoint:
        measured = run("ladder", items, options, endpoint=endpoint.url, model=None)
    first = [each.usable for each in judge(items, [order[0] for order in drafts.values()])]
    print(f"the first draft alone: {share(first)}")
    print(f"ladder: {share(usable_of(judge, items, measured))}")
    print(f"drafts per item: {measured.calls / len(items):.2f}")
    print(dict(Counter(outcome.status.value for outcome in measured.outcomes)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=["usable", "rate", "replay"])
    parser.add_argument("--split", choices=["trial", "test"], default="test")
    parser.add_argument("--methods", default=RATE_METHODS, help="for rate")
    parser.add_argument("--threads", type=int, help="for the language model; default: all cores")
    parser.add_argument("--cache", type=Path, default=Path("build/benchmark-ladder"))
    options = parser.parse_args()
    items = read_items(DATA / "tsar" / f"{options.split}.jsonl")
    benchmark = {"usable": usable, "rate": rate, "replay": replay}[options.benchmark]
    benchmark(Judge(DATA, items, options.cache), items, options)


if __name__ == "__main__":
    main()
