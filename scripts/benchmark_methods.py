"""Runs methods over the shortest TSAR trial items under the cpu preset, and prints one table.

The cache folder keeps every reply and each method's latest row, so methods can be run at different times.
A reply is never generated twice: a method that reuses one is charged what it cost the first time.
"""

import argparse
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from harness import DATA, Measured, measure, read_items, records_of
from levelmill.corpus.records import Record
from levelmill.jobs.settings import load_settings
from levelmill.methods.catalogue import METHODS
from levelmill.rules.outcomes import Status

Json = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", help=f"any of {', '.join(METHODS)}; none prints the table")
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--cache", type=Path, required=True, help="one folder for each config")
    parser.add_argument("--config", type=Path)
    parser.add_argument("--items", type=int, default=20)
    options = parser.parse_args()
    items = read_items(options.data / "tsar/trial.jsonl")
    records = records_of(sorted(items, key=lambda i: (len(i["original"]), i["text_id"]))[: options.items])
    rows_file = options.cache / f"rows-{len(records)}.json"
    for method in options.methods:
        settings = load_settings({"preset": "cpu", "method": method, "trace": True}, options.config)
        measured = measure(settings, records, options.cache, reuse_replies=True)
        row = quality(records, measured) | cost(measured, options.cache / "costs.json")
        rows_file.write_text(json.dumps(read(rows_file) | {method: row}))
    print(f"The {len(records)} shortest trial items. Calls, tokens and seconds are per item.\n")
    print_table(read(rows_file))


def quality(records: Sequence[Record], measured: Measured) -> Json:
    """A row with no rewrite leaves its reader with the source, so it counts at the source's level."""
    outcomes, errors = measured.outcomes, []
    for record, outcome in zip(records, outcomes, strict=True):
        level = outcome.source_level if outcome.output_level is None else outcome.output_level
        assert level is not None and record.target is not None, f"{record.id} was skipped"
        errors.append(level - record.target)
    rewritten = [o.meaning or 0 for o in outcomes if o.status in (Status.ON_TARGET, Status.NEAREST)]
    counted = (Status.ALREADY_SIMPLE, Status.ON_TARGET, Status.NEAREST, Status.FAILED)
    return {
        "level hit": f"{mean(error == 0 for error in errors):.2f}",
        "RMSE": f"{math.sqrt(mean(error**2 for error in errors)):.2f}",
        "meaning": f"{mean(rewritten):.3f}" if rewritten else "",
        **{status.replace("_", " "): sum(o.status == status for o in outcomes) for status in counted},
    }


def cost(measured: Measured, ledger_file: Path) -> Json:
    """The ledger shares each run's seconds among the replies that it generated, by their tokens."""
    ledger, run, calls = read(ledger_file), repr(measured.seconds), list(calls_of(measured))
    reused = [ledger[key] for key, _ in calls if key in ledger and ledger[key]["run"] != run]
    fresh = {key: tokens for key, tokens in calls if key not in ledger}
    for key, tokens in fresh.items():
        share = tokens / sum(fresh.values())
        ledger[key] = {"run": run, "wall": measured.seconds * share, "cpu": measured.cpu_seconds * share}
    ledger_file.write_text(json.dumps(ledger))
    items = len(measured.outcomes)
    # Replies left in the cache by a run that was stopped have no known cost.
    mark = "over " if len(reused) < measured.cached_calls else "~" if reused else ""
    return {
        "calls": f"{measured.calls / items:.1f}",
        "tokens in": round(mean(outcome.prompt_tokens for outcome in measured.outcomes)),
        "tokens out": round(mean(outcome.completion_tokens for outcome in measured.outcomes)),
        "CPU s": f"{mark}{(measured.cpu_seconds + sum(entry['cpu'] for entry in reused)) / items:.2f}",
        "wall s": f"{mark}{(measured.seconds + sum(entry['wall'] for entry in reused)) / items:.1f}",
    }


def calls_of(measured: Measured) -> Iterator[tuple[str, int]]:
    """Each call's identity and its tokens."""
    traces: list[Any] = [trace for outcome in measured.outcomes for trace in outcome.trace]
    for call in (call for trace in traces for round in trace["rounds"] for call in round["calls"]):
        request, reply = call["request"], call["reply"]
        seed = request["seed"] if request["temperature"] else 0
        key = json.dumps([call["role"], request["messages"], request["max_tokens"], seed])
        yield key, reply["prompt_tokens"] + reply["completion_tokens"]


def print_table(rows: Json) -> None:
    columns = list(next(iter(rows.values()), ()))
    print("| method | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for method in dict.fromkeys([*METHODS, *rows]):
        cells = [rows[method][column] for column in columns] if method in rows else ["not run"]
        print(f"| `{method}` | " + " | ".join(map(str, cells)) + " |")


def read(path: Path) -> Json:
    return dict(json.loads(path.read_text())) if path.exists() else {}


if __name__ == "__main__":
    main()
