import asyncio

import pyarrow as pa
import pytest
from levelmill.actors.crew import Job, run_shards
from levelmill.actors.settings import ClusterSettings
from levelmill.corpus.inputs import find_inputs
from levelmill.corpus.settings import ReadSettings
from levelmill.corpus.store import Run
from levelmill.rules.errors import Outage
from support.cli import corpus


class Rows:
    def __init__(self, process):
        self.process = process

    def table(self, rows):
        return pa.table({"row": list(rows)})

    def trace(self, rows):
        return b""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "in.jsonl").write_text(corpus(20))
    run = Run(str(tmp_path / "run"))
    run.begin("test", {}, {})
    run.plan(find_inputs([str(tmp_path / "in.jsonl")]), ReadSettings(), 2, 10**6)
    return run


async def work_through(run, process):
    job = Job([], lambda pools: Rows(process), ClusterSettings(items=3))
    await run_shards(job, run, run.pending(), lambda done: None)


async def test_a_slow_row_holds_up_no_other_shard_and_the_bound_holds(run):
    last_done, in_flight, most = asyncio.Event(), set(), []

    async def process(record):
        in_flight.add(record.source_row)
        most.append(len(in_flight))
        await (last_done.wait() if record.source_row == 1 else asyncio.sleep(0.02))
        if record.source_row == 20:
            last_done.set()
        in_flight.remove(record.source_row)
        return [record.source_row]

    await asyncio.wait_for(work_through(run, process), 30)
    assert pa.concat_tables(run.tables())["row"].to_pylist() == list(range(1, 21))
    assert max(most) == 3


async def test_an_outage_leaves_its_shard_uncommitted(run):
    async def process(record):
        if record.source_row == 10:
            raise Outage("down")
        return [record.source_row]

    fifth = run.pending()[4]
    with pytest.raises(Outage):
        await work_through(run, process)
    assert fifth in run.pending()
