"""Slots in use, the cost of orchestration, memory, and `status`. The engine is SIMULATED.

python scripts/benchmark_cluster.py slots --replicas 4 --rows 3000
python scripts/benchmark_cluster.py cost --rows 5000 --ray local
python scripts/benchmark_cluster.py memory --rows 100000
python scripts/benchmark_cluster.py status --rows 100000
"""

import argparse
import asyncio
import resource
import time
from contextlib import suppress
from pathlib import Path

import psutil
from levelmill.actors.crew import run_shards
from levelmill.corpus.ledger import Progress
from levelmill.corpus.planning import Step, step_file
from levelmill.corpus.store import PROGRESS, Run
from levelmill.corpus.tally import tally_run
from levelmill.jobs.driver import summarise, work_through
from levelmill.jobs.status import run_status
from simulated_job import instant_job, planned_run, rounds_job, scratch, show
from simulation import usage


def slots(folder: Path, options: argparse.Namespace) -> dict[str, float]:
    run = planned_run(folder, options.rows, shard_rows=options.slots)
    work_through(run, rounds_job(folder, options.ray, options.replicas, options.slots, options.latency))
    return usage(folder, options.replicas * options.slots) | {"shards": len(run.shards())}


def cost(folder: Path, options: argparse.Namespace) -> dict[str, float]:
    """The CPU time of this process and all of Ray's, from the first commit to the last."""
    run, marks = planned_run(folder, options.rows, 1000), []
    job = (
        instant_job(options.ray, options.method)
        if options.method
        else rounds_job(folder, options.ray, 1, 256, 0)
    )
    before = _cpu_seconds()
    asyncio.run(run_shards(job, run, run.pending(), lambda _: None, lambda _: marks.append(_cpu_seconds())))
    tally = tally_run(run)
    return {
        "items a CPU-second": 1000 * (len(marks) - 1) / (marks[-1] - marks[0]),
        "CPU-seconds to the first commit": marks[0] - before,
        "share on target": tally.statuses["on_target"] / tally.rows,
        "rounds an item": sum(rounds * rows for rounds, rows in tally.delivered_by_round.items())
        / tally.rows,
    }


def memory(folder: Path, options: argparse.Namespace) -> dict[str, float]:
    """The driver's peak, over planning, one round for each row, and the summary."""
    began = time.monotonic()
    run = planned_run(folder, options.rows, 1000)
    work_through(run, rounds_job(folder, options.ray, 1, 256, 0, rounds=1))
    run.finish(summarise(run))
    used = resource.getrusage(resource.RUSAGE_SELF)
    return {
        "peak MB": used.ru_maxrss / 1024,
        "seconds": time.monotonic() - began,
        "driver's CPU-seconds": used.ru_utime + used.ru_stime,
    }


def status(folder: Path, options: argparse.Namespace) -> dict[str, float]:
    """`--rows` is shards here. Their files are empty, since `status` has no need to read them."""
    run = Run(str(folder))
    run.begin("simplify", {}, {})
    step = Step(staging="staged/0-0", first_shard=0, shard_rows=[1000] * options.rows)
    run.place.replace(step_file(0), step.model_dump_json().encode())
    (folder / "data").mkdir()
    for shard in step.shards()[:-1]:
        (folder / shard.data_file).touch()
    figures = {}
    for state, rows_left in (("running", 1000), ("stopped", None)):
        progress = Progress(counted=[(0, options.rows - 2, 0)], rows_left=rows_left, written=time.time())
        run.place.replace(PROGRESS, progress.model_dump_json().encode())
        began = time.process_time()
        assert run_status(run)["shards_done"] == options.rows - 1
        figures[f"CPU-seconds when {state}"] = time.process_time() - began
    return figures


def _cpu_seconds() -> float:
    total = time.process_time()
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total


if __name__ == "__main__":
    benchmarks = {each.__name__: each for each in (slots, cost, memory, status)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--rows", type=int, required=True)
    parser.add_argument("--ray", help="local, or a cluster's address; by default in process")
    parser.add_argument("--replicas", type=int, default=1)
    parser.add_argument("--slots", type=int, default=32)
    parser.add_argument("--latency", type=float, default=1.5, help="a reply's mean, in seconds")
    parser.add_argument("--method", help="for `cost`: a method of simplify; by default the bare loop")
    arguments = parser.parse_args()
    with scratch() as temporary:
        show(arguments.benchmark, benchmarks[arguments.benchmark](temporary, arguments))
