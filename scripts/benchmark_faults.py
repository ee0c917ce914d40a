"""Random kills of replicas, runners, a node and the driver, with S3 errors, on a SIMULATED engine.

    python scripts/benchmark_faults.py --kills 50

It needs SeaweedFS's `weed` on the PATH. Everything it kills is a process that it started.
"""

import argparse
import asyncio
import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import psutil
from levelmill.actors.crew import run_shards
from levelmill.corpus.store import Run
from levelmill.jobs.driver import summarise, work_through
from simulated_job import planned_run, rounds_job, scratch

# isort: split
from support.cli import wait_until
from support.cluster import Cluster, ray_head
from support.seaweed import seaweed_server

_VICTIMS = {"replica": 0.44, "runner": 0.36, "node": 0.1, "driver": 0.1}
_ERROR_SHARE = 0.1
_LATENCY = 0.25
_QUICK_TO_NOTICE = {"RAY_health_check_period_ms": "1000", "RAY_health_check_failure_threshold": "3"}


class Flaky(ThreadingHTTPServer):
    """Stands before the store. Half of its errors come after the store has acted, as a lost reply does."""

    def __init__(self, store: str) -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.store, self.errors = store.removeprefix("http://"), 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_: Any) -> None:
        """A client was killed."""


class _Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Flaky

    def relay(self) -> None:
        body, luck = self.rfile.read(int(self.headers.get("Content-Length", 0))), random.random()
        if luck > _ERROR_SHARE / 2:
            store = HTTPConnection(self.server.store)
            store.request(
                self.command, self.path, body, {k: v for k, v in self.headers.items() if k != "Expect"}
            )
            reply = store.getresponse()
            status, headers, content = reply.status, dict(reply.getheaders()), reply.read()
        if luck < _ERROR_SHARE:
            self.server.errors += 1
            status, headers, content = 503, {}, b""
        headers.pop("Transfer-Encoding", None)
        self.send_response_only(status)
        for name, value in ({"Content-Length": str(len(content))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = relay


def drive(folder: Path, url: str, address: str, latency: float) -> None:
    run = Run(url)
    work_through(
        run, rounds_job(folder, address, 1, 8 if latency else 64, latency, lease=10, autoscaling=False)
    )
    run.finish(summarise(run))


class Storm:
    def __init__(self, folder: Path, cluster: Cluster, url: str) -> None:
        self._folder, self._cluster, self._url = folder, cluster, url
        self.node = cluster.add_node(cpus=8)
        self.driver = self.start_driver(_LATENCY)
        self.stops = 0

    def start_driver(self, latency: float) -> subprocess.Popen[bytes]:
        arguments = [str(self._folder), self._url, self._cluster.address, str(latency)]
        return subprocess.Popen([sys.executable, __file__, "--drive", *arguments], stdout=subprocess.DEVNULL)

    def wait_for_work(self) -> None:
        """Until another shard is stored, so that every kill meets a run that has recovered from the last."""

        def stored() -> int:
            if self.driver.poll():  # it stopped, resumable, as a user would find it
                self.stops += 1
                self.driver = self.start_driver(_LATENCY)
            assert self.driver.poll() is None, "the run finished before the last kill; raise --rows"
            time.sleep(0.3)
            return len(Run(self._url).committed())

        time.sleep(1.5)
        before = stored()
        wait_until(lambda: stored() > before, 600)

    def strike(self, victim: str, chance: random.Random) -> bool:
        if victim == "driver":
            self.driver.kill()
            self.driver.wait()
            self.driver = self.start_driver(_LATENCY)
        elif victim == "node":
            _kill(self.node.processes())
            self.node = self._cluster.add_node(cpus=8)
        else:
            title = "ray::ServeReplica" if victim == "replica" else "ray::_RunnerActor"
            found = [each for each in self._cluster.processes() if _title(each).startswith(title)]
            _kill(chance.sample(found, min(1, len(found))))
            return bool(found)
        return True


def _title(process: psutil.Process) -> str:
    with suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def storm(folder: Path, run: Run, kills: int, minutes: float) -> Counter[str]:
    chance, done, deadline = random.Random(0), Counter[str](), time.monotonic() + 60 * minutes
    victims = [name for name, share in _VICTIMS.items() for _ in range(round(share * kills))]
    chance.shuffle(victims)
    with ray_head(folder, "--num-cpus=0", **_QUICK_TO_NOTICE) as cluster:
        weather = Storm(folder, cluster, run.url)
        try:
            while victims and time.monotonic() < deadline:
                weather.wait_for_work()
                time.sleep(chance.random())
                if weather.strike(victims[-1], chance):
                    done[victims.pop()] += 1
                    print(dict(done), flush=True)
            weather.wait_for_work()
        finally:
            weather.driver.kill()
        print(f"{len(run.committed())} shards done in the storm; the driver stopped {weather.stops} times")
        # The rest at full speed, since the storm may have left any amount.
        while weather.start_driver(latency=0).wait() == 1 and weather.stops < 10:
            weather.stops += 1
    return done


def main(kills: int, rows: int, minutes: float) -> None:
    os.environ |= {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
    }
    with scratch() as folder, scratch() as volumes, seaweed_server(volumes, "corpus") as store:
        calm = planned_run(folder, rows, 16)
        asyncio.run(run_shards(rounds_job(folder, None, 1, 64, 0), calm, calm.pending(), lambda _: None))
        flaky = Flaky(store)
        os.environ["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{flaky.server_port}"
        run = planned_run(folder, rows, 16, "s3://corpus/run")
        done = storm(folder, run, kills, minutes)
        os.environ["AWS_ENDPOINT_URL"] = store
        expected, found = (
            [row for table in each.tables() for row in table.to_pylist()] for each in (calm, run)
        )
        ids = Counter(row["id"] for row in found)
        print(
            f"{done.total()} kills {dict(done)}, {flaky.errors} S3 errors; finished: {run.finished()}; "
            f"of {rows} rows, {rows - len(ids)} lost, {ids.total() - len(ids)} doubled, "
            f"{sum(row['status'] != 'on_target' for row in found)} failed or skipped; "
            f"equal to an undisturbed run: {found == expected}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--rows", type=int, default=4800)
    parser.add_argument("--minutes", type=float, default=60, help="no more kills after this long")
    parser.add_argument("--drive", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.drive:
        drive(Path(options.drive[0]), *options.drive[1:3], float(options.drive[3]))
    else:
        main(options.kills, options.rows, options.minutes)
