"""Faults and scaling on real Ray processes, with a toy engine and GPUs that exist only in Ray's books."""

import asyncio
import os
import re
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.request import Request, urlopen

import grpc
import psutil
import pytest
from levelmill.rules.errors import UsageError
from support.cli import wait_until
from support.cluster import TESTS, autoscaling_head, marked, ray_head
from support.seaweed import free_ports
from support.toy import calls, delivered, engines, toy_job, toy_run, work

pytestmark = pytest.mark.slow

GROWING = {"gpus": 1, "max_replicas": 100}


@contextmanager
def endless_driver(folder, address, gpus, **environment):
    command = [sys.executable, "-m", "support.toy", folder, address, str(gpus)]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": TESTS} | environment) as driver:
        try:
            wait_until(lambda: calls(folder) or driver.poll() is not None, 240)
            assert driver.poll() is None
            yield driver
        finally:
            driver.kill()


def replicas(folder):
    return {pid for _, pid in calls(folder)}


def alive(pids):
    return {pid for pid in pids if psutil.pid_exists(pid)}


def scrape(url):
    with urlopen(Request(url, headers={"Authorization": f"Bearer {os.environ['RAY_AUTH_TOKEN']}"})) as page:
        return page.read().decode()


async def until(condition):
    await asyncio.to_thread(wait_until, condition, 240)


class TestOnOneCluster:
    @pytest.fixture(scope="class")
    def cluster(self, tmp_path_factory):
        (port,) = free_ports(1)
        flags = ["--num-cpus=8", "--num-gpus=3", f"--metrics-export-port={port}"]
        with ray_head(tmp_path_factory.mktemp("ray"), *flags) as started:
            started.metrics = f"http://127.0.0.1:{port}/metrics"
            yield started

    @pytest.mark.parametrize("fault", ["kill-replica", "kill-runner"])
    async def test_a_row_that_kills_its_worker_is_skipped_alone(self, tmp_path, cluster, fault):
        run = toy_run(tmp_path, 8, {6: fault})
        await work(toy_job(tmp_path, ray=cluster.address), run)
        assert delivered(run) == [0, 1, 2, 3, 4, 5, "crashed", 7]

    async def test_pools_grow_within_max_gpus_and_make_room_for_a_second_run(self, tmp_path, cluster):
        first, second = tmp_path / "first", tmp_path / "second"
        long, short = toy_run(first, 20_000, shard_rows=20), toy_run(second, 8)
        scorers = {"gpus": 0.15}
        job = toy_job(first, 0.5, GROWING | {"gpus": 0.85}, scorers, {"gpus": 2}, ray=cluster.address)
        running = asyncio.create_task(work(job, long))
        await until(lambda: len(replicas(first)) == 2)
        await until(lambda: "levelmill_tokens" in scrape(cluster.metrics))
        assert engines(first) == 2

        # Two whole GPUs of three: the first run must give one up.
        await work(toy_job(second, 0, {"gpus": 2}, ray=cluster.address), short)
        assert delivered(short) == list(range(8))
        await until(lambda: engines(first) == 3)
        assert re.search(r'levelmill_rows.*status="on_target"', scrape(cluster.metrics))
        running.cancel()
        await asyncio.wait([running])

    def test_a_dead_drivers_pools_are_removed(self, tmp_path, cluster):
        with endless_driver(tmp_path, cluster.address, gpus=1):
            assert alive(replicas(tmp_path))
        wait_until(lambda: not alive(replicas(tmp_path)))
        wait_until(lambda: not any("Lease" in " ".join(each.cmdline()) for each in cluster.processes()))

    async def test_whatever_freezes_is_replaced(self, tmp_path, cluster):
        run = toy_run(tmp_path, 60, {5: "freeze once", 25: "stop-replica once", 45: "stop-runner once"})
        await work(toy_job(tmp_path, ray=cluster.address, patience=70), run)
        assert delivered(run) == list(range(60))
        assert engines(tmp_path) >= 3


def test_a_private_instance_wants_its_token_and_dies_with_its_driver(tmp_path):
    mark, token = secrets.token_hex(8), secrets.token_hex(32)
    with endless_driver(
        tmp_path, "local", 0, LEVELMILL_TEST_CLUSTER=mark, SPT_NOENV="1", RAY_AUTH_TOKEN=token
    ):
        (replica,) = replicas(tmp_path)
        listening = [
            each.laddr for each in psutil.Process(replica).net_connections() if each.status == "LISTEN"
        ]
        (port,) = {address.port for address in listening if "127.0.0.1" not in address.ip}

        def answer(*metadata):
            with grpc.insecure_channel(f"127.0.0.1:{port}") as channel, pytest.raises(grpc.RpcError) as error:
                channel.unary_unary("/ray.serve.ASGIService/HandleRequest")(b"", 30, metadata)
            return error.value.code()

        assert answer() == answer(("authorization", "Bearer wrong")) == grpc.StatusCode.UNAUTHENTICATED
        assert answer(("authorization", f"Bearer {token}")) != grpc.StatusCode.UNAUTHENTICATED
        assert len(marked(mark)) > 5
    try:
        wait_until(lambda: not marked(mark))
    finally:
        for process in marked(mark):
            process.kill()


async def test_the_autoscaler_goes_from_no_nodes_to_many_and_back(tmp_path):
    def kind(label, most, **resources):
        resources |= {"object_store_memory": 10**8}
        return {"resources": resources, "labels": {"levelmill/node": label}, "max_workers": most}

    types = {"engine": kind("engine", 2, CPU=1, GPU=1), "scorers": kind("scorers", 1, CPU=1, GPU=1)}
    with autoscaling_head(tmp_path, types | {"cpu": kind("cpu", 1, CPU=4)}) as cluster:

        def nodes():
            return sum(process.name() == "raylet" for process in cluster.processes()) - 1

        run = toy_run(tmp_path, 600, shard_rows=10)
        began = time.monotonic()
        with pytest.raises(UsageError, match="autoscaler can add no node"):
            await work(toy_job(tmp_path, 0, {"gpus": 4}, ray=cluster.address), run)
        print(f"refused in {time.monotonic() - began:.0f} s")
        assert nodes() == 0

        job = toy_job(tmp_path, 0.6, GROWING, {"gpus": 0.15}, {"gpus": 3}, ray=cluster.address)
        running = asyncio.create_task(work(job, run))
        await until(lambda: nodes() == 4 or running.done())
        await running
        assert delivered(run) == sorted(row for row, _ in calls(tmp_path)) == list(range(600))
        assert len(replicas(tmp_path)) == engines(tmp_path) == 2
        await until(lambda: nodes() == 0)
