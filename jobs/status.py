"""How far a run has got and what came of it, read from its store alone."""

import re
from collections.abc import Mapping
from itertools import islice
from textwrap import fill, shorten
from typing import Any

from ..corpus.store import Run
from ..corpus.tally import tally_run
from ..rules.outcomes import Status

_EXAMPLE_CHARACTERS = 700
# Corpus text must not be able to move the cursor or set the title of a terminal.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def run_status(run: Run) -> dict[str, Any]:
    manifest, finished = run.manifest(), run.finished()
    shards, pending = run.shards(), run.pending()
    planned = sum(shard.rows for shard in shards)
    return {
        "run": run.url,
        "command": manifest.command,
        "finished": finished,
        "input_rows": planned,
        "input_rows_done": planned - sum(shard.rows for shard in pending),
        "shards": len(shards),
        "shards_done": len(shards) - len(pending),
        **((run.summary() if finished else None) or tally_run(run).as_dict()),
    }


def describe(status: Mapping[str, Any]) -> str:
    state = "finished" if status["finished"] else "not finished"
    lines = [
        f"{status['run']}: {state}, {status['input_rows_done']:,} of {status['input_rows']:,} input rows"
    ]
    lines += [
        f"  {name:<15}{rows:>10,}  {rows / status['rows']:.0%}"
        for name, rows in status["statuses"].items()
        if rows
    ]
    for title, key in (("Reasons", "reasons"), ("On target by round", "delivered_by_round")):
        if counts := status.get(key):
            lines.append(f"{title}: " + ", ".join(f"{name}: {rows:,}" for name, rows in counts.items()))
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
