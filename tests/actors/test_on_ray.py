"""Faults on real Ray. tests/slow/test_cluster.py has those that take minutes."""

import pytest
from levelmill.rules.errors import UsageError
from support.cluster import ray_head
from support.toy import delivered, engines, toy_job, toy_run, work


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with ray_head(tmp_path_factory.mktemp("ray"), "--num-cpus=4", "--num-gpus=1") as cluster:
        yield cluster.address


async def test_a_dead_replica_runner_or_engine_and_an_outage_cost_no_row(tmp_path, address):
    faults = {3: "outage once", 10: "kill-replica once", 22: "kill-runner once", 35: "end-engine once"}
    run = toy_run(tmp_path, 40, faults | {17: "raise"})
    await work(toy_job(tmp_path, ray=address), run)
    assert delivered(run) == ["crashed" if row == 17 else row for row in range(40)]
    assert (engines(tmp_path), len(list(tmp_path.glob("struck-*")))) == (3, 5)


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
