"""How many usable and good paragraphs a method gives, and at what cost, by a judge that no method uses.

    benchmark_ladder.py run NAME SET [--method M] [--model M] [--count N]    writes FOLDER/NAME.SET.json
    benchmark_ladder.py sheet      prints the delivered rewrites that have not been read, shuffled and unnamed
    benchmark_ladder.py table      a row for each NAME and SET, and one for each NAME over all its sets

A rewrite is good if it is usable, its source is not, and both readings of it in readings.tsv say `sound`.
The sets are `test`, the TSAR test items in a seeded order; `rate`, the first 30 whose source is not usable;
`rest`, the other 70; `other`, Wikipedia paragraphs and model-written notices, which the judge has no bounds
for; and `trial`, for tuning.
"""

import argparse
import asyncio
import hashlib
import json
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from harness import DATA, measure, read_items, records_of
from levelmill.jobs.settings import load_settings

Row = dict[str, Any]
HERE = Path(__file__).parent
RATE_ITEMS, OTHER_ITEMS = 30, 15
COLUMNS = "run|items|usable|good|rewrites|false|omitting|statuses|tokens in|out|CPU-s|good per CPU-minute|GiB"


def judge_for(split: str, folder: Path) -> Any:
    from judge import Judge

    return Judge(DATA, read_items(DATA / f"tsar/{split}.jsonl"), folder / "judge")


def item_set(name: str, folder: Path) -> list[Row]:
    if name == "trial":
        return read_items(DATA / "tsar/trial.jsonl")
    if name == "other":
        wikipedia = random.Random(0).sample(read_items(DATA / "english/wikipedia.jsonl"), OTHER_ITEMS)
        return [
            {"text_id": row["id"], "original": row["text"], "target_cefr": ("a2", "b1")[number % 2]}
            for number, row in enumerate([*wikipedia, *read_items(HERE / "notices.jsonl")])
        ]
    items, chosen = read_items(DATA / "tsar/test.jsonl"), folder / "rate-items.txt"
    random.Random(0).shuffle(items)
    if name == "test":
        return items
    if not chosen.exists():
        copied = judge_for("test", folder)(items, [item["original"] for item in items])
        hard = [item["text_id"] for item, copy in zip(items, copied, strict=True) if not copy.usable]
        chosen.write_text("\n".join(hard[:RATE_ITEMS]))
        raise SystemExit("The items are chosen. Run again, so that the judge's memory is not counted.")
    return [item for item in items if (item["text_id"] in chosen.read_text().split()) == (name == "rate")]


def run(options: argparse.Namespace) -> None:
    items = item_set(options.set, options.folder)[: options.count]
    flags = {"preset": "cpu", "method": options.method, "model": options.model, "trace": True}
    settings = load_settings(flags, {"engine": {"threads": options.threads}})
    measured = asyncio.run(measure(settings, records_of(items)))
    costs = {"cpu_seconds": measured.cpu_seconds / len(items), "peak_bytes": measured.peak_bytes}
    kept = ("simplified", "status", "risk", "prompt_tokens", "completion_tokens", "trace")
    rows = [
        item | costs | {name: getattr(outcome, name) for name in kept}
        for item, outcome in zip(items, measured.outcomes, strict=True)
    ]
    (options.folder / f"{options.name}.{options.set}.json").write_text(json.dumps(rows))


def key_of(row: Row) -> str:
    return hashlib.sha256(f"{row['original']}\n{row['simplified']}".encode()).hexdigest()[:10]


def rewritten(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row["simplified"] and row["status"] != "already_simple"]


def readings() -> dict[str, list[str]]:
    lines = (HERE / "readings.tsv").read_text().splitlines()
    return {key: labels for key, *labels in map(str.split, lines[1:])}


def sheet(options: argparse.Namespace) -> None:
    rows = [row for file in options.folder.glob("*.json") for row in json.loads(file.read_text())]
    unread = {key_of(row): row for row in rewritten(rows)}
    for key in sorted(unread.keys() - readings().keys()):
        print(f"{key}\nSOURCE: {unread[key]['original']}\nREWRITE: {unread[key]['simplified']}\n")


def table(options: argparse.Namespace) -> None:
    judge, groups = judge_for(options.split, options.folder), defaultdict(list)
    for file in sorted(options.folder.glob("*.json")):
        rows = json.loads(file.read_text())
        judged = [row for row in rows if "reference" in row]
        for column, mark in (("simplified", "usable"), ("original", "copy"), ("reference", "teacher")):
            for row, found in zip(judged, judged and judge(judged, [r[column] for r in judged]), strict=True):
                row[mark] = found.usable
        groups[file.stem] += rows
        groups[file.stem.rpartition(".")[0]] += rows
    print(f"|{COLUMNS}|\n" + "|---" * len(COLUMNS.split("|")) + "|")
    for name, rows in sorted(groups.items()):
        if "." in name or sum(other.startswith(f"{name}.") for other in groups) > 1:
            print("|" + "|".join(map(str, [name, *cells(rows)])) + "|")
    for name, rows in groups.items():
        if "." not in name and (judged := [row for row in rows if "usable" in row]):
            print(
                f"On {name}'s items, usable:",
                {m: share([row[m] for row in judged]) for m in ("teacher", "copy")},
            )


def cells(rows: Sequence[Row]) -> list[object]:
    """A label counts where both readings agree. The brackets also count those that only one gave."""
    read, judged = readings(), [row for row in rows if "usable" in row]
    labels = [read.get(key_of(row), []) for row in rewritten(rows)]
    hard = [row for row in judged if not row["copy"]]
    good = sum(row["usable"] and read.get(key_of(row)) == ["sound", "sound"] for row in hard)
    return [
        len(rows),
        share([row["usable"] for row in judged]) if judged else "",
        f"{good} of {len(hard)}" if hard else "",
        f"{len(labels)}" + (f" ({labels.count([])} unread)" if [] in labels else ""),
        *(f"{labels.count([x, x])} ({sum(x in pair for pair in labels)})" for x in ("false", "omits")),
        ", ".join(
            f"{count} {status}" for status, count in Counter(row["status"] for row in rows).most_common()
        ),
        *(f"{np.mean([row[name] for row in rows]):.0f}" for name in ("prompt_tokens", "completion_tokens")),
        f"{np.mean([row['cpu_seconds'] for row in rows]):.1f}",
        f"{60 * good / sum(row['cpu_seconds'] for row in hard):.2f}" if len(hard) == len(rows) else "",
        f"{max(row['peak_bytes'] for row in rows) / 2**30:.1f}",
    ]


def share(flags: Sequence[bool]) -> str:
    """With a 95% bootstrap interval."""
    means = np.random.default_rng(0).choice(flags, (2000, len(flags))).mean(axis=1)
    return f"{np.mean(flags):.2f} ({np.percentile(means, 2.5):.2f} to {np.percentile(means, 97.5):.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["run", "sheet", "table"])
    parser.add_argument("name", nargs="?", default="ladder")
    parser.add_argument("set", nargs="?", default="rate", choices=["test", "rate", "rest", "other", "trial"])
    parser.add_argument("--method", default="ladder")
    parser.add_argument("--model", default="ibm-granite/granite-3.3-2b-instruct", help="for every role")
    parser.add_argument("--count", type=int, help="only the set's first items")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--split", choices=["trial", "test"], default="test", help="sets the judge's bounds")
    parser.add_argument("--folder", type=Path, default=Path("build/benchmark-ladder"))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    {"run": run, "sheet": sheet, "table": table}[options.step](options)


if __name__ == "__main__":
    main()
