"""Small runs with scripted outcomes, for tests of the store and of what reads it."""

import json

from levelmill.corpus.inputs import find_inputs
from levelmill.corpus.results import Outcome, Result, results_table
from levelmill.corpus.settings import ReadSettings
from levelmill.corpus.store import Run
from levelmill.rules.levels import Level
from levelmill.rules.outcomes import Status


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def plan_run(url, *inputs, shard_rows=2, shard_chars=10**6, **reading):
    run = Run(str(url))
    run.begin("simplify", {}, {"target": "B1"})
    files = find_inputs([str(pattern) for pattern in inputs], exclude=run.url)
    return run, run.plan(files, ReadSettings(**reading), shard_rows, shard_chars)


def echoed(records):
    """Each usable row is delivered as it came."""
    return results_table(
        Result(
            record,
            Level.B1,
            Outcome(Status.SKIPPED, record.unusable)
            if record.unusable
            else Outcome(Status.ON_TARGET, simplified=record.text, rounds=1, completion_tokens=3),
        )
        for record in records
    )


def complete(run):
    for shard in run.pending():
        run.commit(shard, echoed(run.records(shard)))
    run.finish({})
    return run
