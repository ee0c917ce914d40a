"""How many faulty and sound rewrites the whole verdict stops, how well `risk` ranks them, and its speed.

python scripts/benchmark_guards.py [DATA] [--chosen]

It runs on one thread. No fitting saw these texts. `--chosen` measures the other half of the shared task's
drafts instead, which chose the base model and the threshold.
"""

import argparse
import asyncio
import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from levelmill.actors.lexical import Lexical
from levelmill.actors.scorers import Scorers
from levelmill.jobs.settings import load_settings
from levelmill.methods.item import Item, Rejection, Verdict
from levelmill.methods.tools import Tools
from levelmill.methods.verdict import judge
from levelmill.rules.levels import Level
from levelmill.rules.outcomes import Reason
from sklearn.metrics import roc_auc_score

WRITTEN = Path(__file__).parent / "fitting" / "data"
LABELS = ("false", "omits", "sound")
OMITTING = ("list_item", "condition", "statement")


@dataclass(frozen=True)
class Case:
    source: str
    rewrite: str
    label: str


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def submitted(data: Path, chosen: bool) -> Iterator[Case]:
    for row in read_rows(data / "meaning" / "draft-labels.jsonl"):
        if row["label"] in LABELS and (int(row["text_id"].split("-")[0]) % 4 == 1) == chosen:
            yield Case(row["original"].strip(), " ".join(row["simplified"].split()), row["label"])


def planted(name: str) -> Iterator[Case]:
    """Each sound paragraph, and for each of its sentences the same paragraph with an error there."""
    for row in read_rows(WRITTEN / f"rewrites-{name}-test.jsonl"):
        source, sound = " ".join(b["source"] for b in row["blocks"]), [b["sound"] for b in row["blocks"]]
        yield Case(source, " ".join(sound), "sound")
        for at, block in enumerate(row["blocks"]):
            rewrite = " ".join([*sound[:at], block["faulty"], *sound[at + 1 :]])
            yield Case(source, rewrite, "omits" if block["kind"] in OMITTING else "false")


class Judge:
    def __init__(self) -> None:
        self.settings = settings = load_settings({"preset": "cpu"})
        scorers, lexical = Scorers(settings.classifier, settings.meaning, "cpu"), Lexical(settings.lexical)
        works = scorers.level, scorers.meaning, scorers.check, lexical.vocabulary, lexical.analyse
        self.tools = Tools(
            {}, **{work.__name__: _singly(work) for work in (*works, lexical.parse, lexical.guard)}
        )

    async def __call__(self, cases: list[Case]) -> list[Verdict]:
        verdicts = []
        for case in cases:
            rating, vocabulary = await self.tools.level(case.source), await self.tools.vocabulary(case.source)
            item = Item(case.source, Level.B1, rating, vocabulary, (), None, self.settings)
            verdicts.append(await judge(item, self.tools, case.rewrite, round=1))
        return verdicts


def _singly(work):
    async def call(*arguments):
        return work([arguments])[0]

    return call


def is_stopped(verdict: Verdict) -> bool:
    """For its facts or its form, whatever its level."""
    return isinstance(verdict, Rejection) and verdict.fault.reason not in (Reason.UNCHANGED, Reason.TOO_HARD)


def report(name: str, cases: list[Case], verdicts: list[Verdict]) -> None:
    judged = {
        label: [v for c, v in zip(cases, verdicts, strict=True) if c.label == label] for label in LABELS
    }
    false, _, sound = ([verdict.risk for verdict in judged[label]] for label in LABELS)
    auroc = roc_auc_score([True] * len(false) + [False] * len(sound), false + sound)
    stopped = [f"{sum(map(is_stopped, found)) / len(found):.0%} of {len(found)}" for found in judged.values()]
    low = [case.label != "sound" for case, verdict in zip(cases, verdicts, strict=True) if verdict.risk < 0.1]
    print(f"| {name} | {auroc:.2f} | {' | '.join(stopped)} | {sum(low)} of {len(low)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("LEVELMILL_DATA", "public-data"))
    parser.add_argument("--chosen", action="store_true")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder")
    os.environ["OMP_NUM_THREADS"] = "1"
    verdicts_of = Judge()
    print("| | AUROC | false stopped | omitting stopped | sound stopped | faulty at a risk under 0.1 |")
    print("|---|---|---|---|---|---|")
    for name in () if arguments.chosen else ("notices", "articles"):
        cases = list(planted(name))
        report(f"one error planted in {name}", cases, asyncio.run(verdicts_of(cases)))
    cases, start = list(submitted(arguments.data, arguments.chosen)), time.process_time()
    verdicts = asyncio.run(verdicts_of(cases))
    speed = len(cases) / (time.process_time() - start)
    report("TSAR drafts", cases, verdicts)
    print(f"\n{speed:.1f} TSAR drafts per CPU-second")


if __name__ == "__main__":
    main()
