"""Bad rows, dead engines and spending limits, in process."""

import time

import pytest
from levelmill.rules.errors import Outage, UsageError
from support.toy import calls, delivered, engines, toy_job, toy_run, work


@pytest.mark.parametrize("fault", ["raise", "bad-score", "end-engine", "break-scorer"])
@pytest.mark.parametrize("shard_rows", [1, 30])
async def test_a_row_that_crashes_every_time_is_skipped_alone(tmp_path, caplog, fault, shard_rows):
    run = toy_run(tmp_path, 40, {9: fault, 21: fault}, shard_rows)
    await work(toy_job(tmp_path, scorers={}), run)
    assert delivered(run) == ["crashed" if row in (9, 21) else row for row in range(40)]
    assert caplog.text.count("crashes every time") == 2


@pytest.mark.parametrize("fault", ["raise once", "end-engine once", "break-scorer once"])
async def test_a_passing_crash_costs_no_row(tmp_path, fault):
    run = toy_run(tmp_path, 12, {5: fault})
    await work(toy_job(tmp_path, scorers={}), run)
    assert delivered(run) == list(range(12))
    assert engines(tmp_path) == 1 + ("engine" in fault)


@pytest.mark.parametrize("first", [0, 2])
@pytest.mark.parametrize("fault", ["raise", "end-engine"])
async def test_crashes_on_nearly_every_row_stop_the_run(tmp_path, fault, first):
    run = toy_run(tmp_path, 20, dict.fromkeys(range(first, 20), fault), shard_rows=10)
    with pytest.raises(Outage, match=r"Too many rows crash.*(a bug|has died)"):
        await work(toy_job(tmp_path), run)
    assert delivered(run) == []


async def test_a_bad_row_that_is_all_that_is_left_is_skipped(tmp_path):
    run = toy_run(tmp_path, 5, {4: "raise"})
    first, _ = run.pending()
    job = toy_job(tmp_path)
    run.commit(first, job.make_work({}).table([{"text": str(row)} for row in range(4)]))
    await work(job, run)
    assert delivered(run) == [0, 1, 2, 3, "crashed"]


async def test_a_run_whose_first_items_nearly_all_fail_stops_unless_told_to_go_on(tmp_path):
    run = toy_run(tmp_path, 4000, dict.fromkeys(range(5, 4000), "fail"), shard_rows=500)
    with pytest.raises(UsageError, match=r"of the first \d+ items failed \(\d+ empty_reply\)"):
        await work(toy_job(tmp_path, items=10), run)
    assert run.pending()
    await work(toy_job(tmp_path, items=500, limits={"failed_share": 1}), run)
    assert len(delivered(run)) == 4000


async def test_a_frozen_engine_stops_the_run_and_is_named(tmp_path):
    run = toy_run(tmp_path, 20, {17: "freeze once"})
    with pytest.raises(Outage, match=r"No progress for 1\.5 seconds.*the writer pool"):
        await work(toy_job(tmp_path, patience=1.5), run)
    await work(toy_job(tmp_path), run)
    assert delivered(run) == list(range(20))


async def test_a_token_limit_smaller_than_a_shard_still_gets_there_and_pays_for_each_row_once(tmp_path):
    run = toy_run(tmp_path, 40, shard_rows=25)
    for _ in range(2):
        before = len(calls(tmp_path))
        with pytest.raises(Outage, match="--max-tokens 100"):
            await work(toy_job(tmp_path, limits={"tokens": 100}), run)
        assert 10 <= len(calls(tmp_path)) - before <= 10 + 6  # and the rows in flight
    await work(toy_job(tmp_path), run)
    assert delivered(run) == sorted(row for row, _ in calls(tmp_path)) == list(range(40))
    assert (tmp_path / "run/trace/00000000.g00.jsonl").read_text().split() == [str(row) for row in range(25)]


async def test_the_tries_of_one_submission_share_its_limits(tmp_path, monkeypatch):
    run = toy_run(tmp_path, 40, shard_rows=25)

    async def tokens_spent(submission, **limits):
        monkeypatch.setenv("LEVELMILL_SUBMISSION", submission)
        before = len(calls(tmp_path))
        with pytest.raises(Outage, match=f"other than {submission}"):
            await work(toy_job(tmp_path, limits=limits), run)
        return 10 * (len(calls(tmp_path)) - before)

    assert await tokens_spent("monday", tokens=100) >= 100
    assert await tokens_spent("monday", tokens=100) == 0
    monkeypatch.setattr("time.time", lambda now=time.time: now() + 7200)
    assert await tokens_spent("monday", hours=1) == 0
    assert await tokens_spent("tuesday", tokens=100, hours=1) >= 100


async def test_a_time_limit_stops_cleanly(tmp_path):
    run = toy_run(tmp_path, 300, shard_rows=100)
    with pytest.raises(Outage, match="--max-hours"):
        await work(toy_job(tmp_path, seconds=0.2, limits={"hours": 1 / 3600}), run)
    await work(toy_job(tmp_path, items=100), run)
    assert delivered(run) == sorted(row for row, _ in calls(tmp_path)) == list(range(300))
