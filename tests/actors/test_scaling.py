import pytest
from levelmill.actors.capacity import share_of
from levelmill.actors.packing import Share, fits
from levelmill.actors.scaling import Scaler, Scene
from levelmill.actors.settings import PoolSettings
from levelmill.actors.workers import Pool

MACHINE = [Share(32, 8)]


def pool(name, gpus, leads=False):
    return Pool(name, None, PoolSettings(cpus=1, gpus=gpus, max_replicas=1000), leads=leads)


POOLS = [pool("writer", 0.85, leads=True), pool("scorers", 0.15), pool("lexical", 0)]


class Simulation:
    """A cluster that gives whatever is asked at once."""

    def __init__(self, pools=POOLS, max_gpus=None, labelled=False):
        self.scaler = Scaler(pools, {each.name: share_of(each, labelled) for each in pools}, max_gpus, 900)
        self.now = 0

    def after(self, seconds, shards=1000, nodes=MACHINE, load=None, rivals=(), running=None):
        for _ in range(seconds // 10):
            self.now += 10
            alive = self.scaler.wanted | (running or {})
            wanted = self.scaler.decide(Scene(self.now, shards, alive, load or {}, nodes, rivals))
        return tuple(wanted.values())


@pytest.mark.parametrize(
    ("replicas", "nodes", "fit"),
    [
        ([(Share(1, 0.85), 2), (Share(1, 0.15), 2)], [Share(4, 2)], True),
        ([(Share(1, 0.6), 3)], [Share(4, 2)], False),
        ([(Share(1, 2), 1)], [Share(4, 1), Share(4, 1)], False),
        ([(Share(3, 0), 2)], [Share(4, 0), Share(2, 0)], False),
        ([(Share(1, 1, "engine"), 1)], [Share(4, 1, "scorers")], False),
    ],
)
def test_packing(replicas, nodes, fit):
    assert fits(replicas, nodes) == fit


def test_writers_follow_the_backlog_up_and_down():
    run = Simulation()
    assert [run.after(10, shards)[0] for shards in (5, 12, 1000, 9, 3, 1)] == [1, 3, 8, 8, 3, 1]


@pytest.mark.parametrize(("labelled", "writers"), [(False, 5), (True, 4)])
def test_max_gpus_counts_the_scorers_own_machines(labelled, writers):
    assert Simulation(max_gpus=5, labelled=labelled).after(10, nodes=None) == (writers, 1, 1)


def test_a_cluster_that_can_grow_is_asked_for_twice_what_it_has_given():
    run = Simulation()
    assert run.after(100, nodes=None, running={"writer": 1})[0] == 8
    assert run.after(20, nodes=None)[0] == 32


def test_a_crowded_pool_grows_and_shrinks_with_the_tail():
    run = Simulation()
    assert run.after(600, load={"lexical": 150, "scorers": 20}) == (8, 1, 5)
    assert run.after(10, shards=2) == (2, 1, 2)


def test_a_crowded_gpu_pool_takes_its_gpu_from_the_writers():
    assert Simulation(max_gpus=8, labelled=True).after(600, nodes=None, load={"scorers": 50}) == (6, 2, 1)


def test_two_writers_grow_together_and_leave_the_referee_its_gpu():
    pools = [*POOLS, pool("second_writer", 0.85, leads=True), pool("referee", 0.85)]
    assert Simulation(pools).after(10) == (3, 1, 1, 3, 1)


def test_a_pool_with_no_replica_comes_first():
    run = Simulation()
    assert run.after(10, running={"scorers": 0}) == (1, 1, 1)
    assert run.after(10) == (8, 1, 1)
    assert run.after(60, running={"scorers": 0, "writer": 6}) == (6, 1, 1)
    assert run.after(600, running={"scorers": 0}) == (1, 1, 1)


def test_runs_share_a_cluster_and_leave_none_of_it_idle():
    run = Simulation()
    assert [run.after(10, rivals=rivals)[0] for rivals in ([], [None], [1], [4], [8], [])] == [
        8,
        4,
        7,
        4,
        4,
        8,
    ]
