"""How far a run has got and what came of it, read from its store alone."""

import re
from collections.abc import Mapping
from itertools import islice
from textwrap import fill, shorten
from typing import Any

from ..corpus.ledger import Ledger, read_progress
from ..corpus.store import Run
from ..rules.outcomes import Status
from .progress import duration

_EXAMPLE_CHARACTERS = 700
# Corpus text must not be able to move the cursor or set the title of a terminal.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# One page of an S3 listing. Beyond it, a driver that is at work or has finished is taken at its word.
_SHARDS_TO_LIST = 1000


def run_status(run: Run) -> dict[str, Any]:
    manifest, finished, progress = run.manifest(), run.finished(), read_progress(run)
    rows = [count for step in run.stored_plan().steps for count in step.shard_rows]
    summary = run.summary() if finished else None
    live = progress.live and not finished
    if len(rows) > _SHARDS_TO_LIST and (summary or live):
        done = rows if summary else [rows[number] for number in progress.generations() if number < len(rows)]
        counts = summary or progress.tally.as_dict()
    else:
        committed = run.committed()
        done = [shard.rows for shard in committed]
        if len(done) < len(rows):  # a shard's file has been lost
            finished, summary = False, None
        counts = summary or Ledger(run, committed).tally.as_dict()
    rate = progress.rows_per_second if live else None
    return {
        "run": run.url,
        "command": manifest.command,
        "finished": finished,
        "running": live,
        "input_rows": sum(rows),
        "input_rows_done": sum(done),
        "shards": len(rows),
        "shards_done": len(done),
        "rows_per_second": rate,
        "seconds_left": round((progress.rows_left or 0) / rate) if rate else None,
        **counts,
    }


def describe(status: Mapping[str, Any]) -> str:
    state = "finished" if status["finished"] else "running" if status.get("running") else "not finished"
    lines = [
        f"{status['run']}: {state}, {status['input_rows_done']:,} of {status['input_rows']:,} input rows"
    ]
    if rate := status.get("rows_per_second"):
        lines[0] += f", {rate:,.2f} a second, {duration(status['seconds_left'])} left"
    lines += [
        f"  {name:<15}{rows:>10,}  {rows / status['rows']:.0%}"
        for name, rows in status["statuses"].items()
        if rows
    ]
    by_round = "Kept by round" if status["command"] == "pairs" else "On target by round"
    writes = status["command"] != "check"
    titles = {"funnel": "Funnel", "reasons": "Reasons"} | ({"delivered_by_round": by_round} if writes else {})
    for key, title in titles.items():
        if counts := status.get(key):
            lines.append(f"{title}: " + ", ".join(f"{name}: {rows:,}" for name, rows in counts.items()))
    if writes:
        lines.append(f"Tokens: {status['prompt_tokens']:,} in, {status['completion_tokens']:,} out")
    return "\n".join(lines)


def before_and_after(run: Run) -> str:
    """One rewrite from the first shards, on target if there is one."""
    columns = ["original", "simplified", "source_cefr", "output_cefr", "status"]
    rows = [
        row for table in run.tables(columns, list(islice(run.committed(), 3))) for row in table.to_pylist()
    ]
    for status in (Status.ON_TARGET, Status.NEAREST, Status.PARTIAL):
        if row := next((row for row in rows if row["status"] == status), None):
            return (
                f"\nBefore ({row['source_cefr']}):\n{_quoted(row['original'])}\n"
                f"After ({row['output_cefr']}, {status}):\n{_quoted(row['simplified'])}"
            )
    return ""


def _quoted(text: str) -> str:
    plain = _CONTROL.sub(" ", text[: 2 * _EXAMPLE_CHARACTERS])
    return fill(shorten(plain, _EXAMPLE_CHARACTERS), 100, initial_indent="  ", subsequent_indent="  ")
