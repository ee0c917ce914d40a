import errno
import os
import threading

import pyarrow as pa
import pytest
from levelmill.corpus.ledger import Ledger
from levelmill.corpus.store import Run
from levelmill.jobs import progress, status
from levelmill.jobs.driver import summarise, work_through
from levelmill.jobs.status import describe, run_status
from levelmill.rules.errors import Outage
from support.cli import wait_until
from support.runs import echoed
from support.toy import engines, toy_job, toy_run


def test_a_run_at_work_shows_its_rate_and_time_left_without_a_listing(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_WRITES", 0.1)
    run = toy_run(tmp_path, 90)
    driver = threading.Thread(target=work_through, args=(run, toy_job(tmp_path, seconds=0.2)))
    driver.start()
    watcher = Run(run.url)
    monkeypatch.setattr(status, "_SHARDS_TO_LIST", 5)
    wait_until(lambda: run_status(watcher)["rows_per_second"] and run_status(watcher)["shards_done"])
    watcher.committed = None
    seen = run_status(watcher)
    driver.join()
    assert 0 < seen["input_rows_done"] == seen["statuses"]["on_target"] < 90
    assert describe(seen).splitlines()[0].endswith(" left")
    assert (run_status(run)["running"], run_status(run)["rows"]) == (False, 90)


def test_the_ledger_reads_only_what_it_lacks_and_notices_a_deleted_shard(tmp_path):
    run = toy_run(tmp_path, 20)
    shards = run.pending()
    for shard in shards[:2] + shards[3:]:
        run.commit(shard, echoed(run.records(shard)))
    Ledger(run, run.committed()).write()
    (tmp_path / "run" / shards[0].data_file).write_bytes(b"not read again")
    run.commit(shards[2], echoed(run.records(shards[2])))
    assert run_status(run)["rows"] == 20
    (tmp_path / "run" / shards[0].data_file).unlink()
    assert run_status(run)["rows"] == 16


def test_another_commands_statuses_and_funnel_are_shown(tmp_path):
    run = toy_run(tmp_path, 2)
    run.commit(run.pending()[0], pa.table({"status": ["kept", "rejected"], "rounds": [2, 3]}))
    run.finish(summarise(run) | {"funnel": {"sentences": 9, "mined": 2}})
    found = run_status(run)
    assert (found["statuses"], found["delivered_by_round"]) == ({"kept": 1, "rejected": 1}, {"2": 1})
    assert "Funnel: sentences: 9, mined: 2" in describe(found)


def test_a_full_disk_is_found_on_a_resume_before_a_model_loads(tmp_path, monkeypatch):
    run = toy_run(tmp_path, 4)

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Outage, match="free some space"):
        work_through(run, toy_job(tmp_path))
    assert engines(tmp_path) == 0
