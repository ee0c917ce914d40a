"""Faults on real Ray. tests/slow/test_cluster.py has those that take minutes."""

from functools import partial
from pathlib import Path

import pytest
from levelmill.actors.crew import open_pools
from levelmill.actors.settings import ClusterSettings, PoolSettings
from levelmill.actors.workers import BatchWorker, Pool
from levelmill.models.hub import pinned
from levelmill.rules.errors import UsageError
from support.cluster import ray_head
from support.toy import Surroundings, delivered, engines, fail_to_load, toy_job, toy_run, work


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ray_head(tmp_path_factory.mktemp("ray"), "--num-cpus=4", "--num-gpus=1") as cluster:
        yield cluster


@pytest.fixture
def address(cluster):
    return cluster.address


async def test_a_dead_replica_runner_or_engine_and_an_outage_cost_no_row(tmp_path, address):
    faults = {3: "outage once", 10: "kill-replica once", 22: "kill-runner once", 35: "end-engine once"}
    run = toy_run(tmp_path, 40, faults | {17: "raise", 28: "break-scorer once"})
    await work(toy_job(tmp_path, scorers={}, ray=address), run)
    assert delivered(run) == ["crashed" if row == 17 else row for row in range(40)]
    assert (engines(tmp_path), len(list(tmp_path.glob("struck-*")))) == (3, 6)


async def test_workers_get_the_drivers_credentials_and_revisions_and_no_log_does(cluster, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_hunter2")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "the driver's")
    pool = Pool("scorers", partial(BatchWorker.open, Surroundings), PoolSettings(gpus=0.5))
    with pinned({"a/model": "abc"}):
        async with open_pools([pool], ClusterSettings(ray=cluster.address)) as pools:
            found = await pools["scorers"]("read", ["HF_TOKEN", "a/model", "AWS_ACCESS_KEY_ID"])
    assert found == ["hf_hunter2", "abc", "test"]
    logs = logs_of(cluster)
    assert logs and not any(b"hunter2" in log for log in logs)


def logs_of(cluster):
    folder = Path(cluster.environment["RAY_TMPDIR"], "ray/session_latest/logs")
    return [path.read_bytes() for path in folder.rglob("*") if path.is_file()]


async def test_the_cause_that_an_engine_logs_as_it_fails_to_load_reaches_the_driver(address):
    with pytest.raises(UsageError, match=r"initialization failed.*ValueError: Free memory is 3 GiB"):
        async with open_pools([Pool("writer", fail_to_load, PoolSettings())], ClusterSettings(ray=address)):
            pass


@pytest.mark.parametrize(
    ("writer", "scorers", "limits", "said"),
    [
        ({"gpus": 2}, {}, {}, "Ray has 4 CPUs and 1 GPUs"),
        ({"cpus": 3}, {"cpus": 2}, {}, "writer: 3 CPU; scorers: 2 CPU"),
        ({"gpus": 0.85}, {"gpus": 0.5}, {"gpus": 1}, "--max-gpus 1 is too few"),
    ],
)
async def test_needs_that_cannot_be_met_are_refused(tmp_path, address, writer, scorers, limits, said):
    with pytest.raises(UsageError, match=said):
        await work(toy_job(tmp_path, 0, writer, scorers, limits, ray=address), toy_run(tmp_path, 4))
