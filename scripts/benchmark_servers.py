"""`simplify` against a SCRIPTED server on loopback, with scripted scorers. No model runs here.

python scripts/benchmark_servers.py refusals    # 1% of the rows always fail, in each of six ways
python scripts/benchmark_servers.py limits      # the server allows 43 requests a minute
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from math import ceil
from typing import Any

from levelmill.jobs import pools
from levelmill.jobs.simplify import simplify
from simulated_job import scratch

# isort: split
from support.cli import corpus, results, rewrite_corpus_row
from support.endpoint import ROW_FAULTS, Endpoint, HttpError, RateLimit
from support.instant import Scorers

pools._scorers = lambda settings: Scorers()
_ALLOWED = 43


def run(reply: Callable[[Any], Any], rows: int, items: int) -> tuple[float, Counter[str]]:
    """The seconds that the command takes, and its rows by outcome."""
    with scratch() as folder, Endpoint(reply) as server:
        (folder / "in.jsonl").write_text(corpus(rows))
        flags = {"target": "B1", "preset": "cpu", "endpoint": server.url, "method": "prompt"}
        began = time.monotonic()
        done = simplify([str(folder / "in.jsonl")], str(folder / "run"), flags, {"cluster": {"items": items}})
        seconds = time.monotonic() - began
        return seconds, Counter(
            "delivered" if row["simplified"] else row["reason"] for row in results(done.url)
        )


def written(body: Any, seconds: float) -> str:
    text: str = rewrite_corpus_row(body)
    time.sleep(seconds * random.Random(text).uniform(0.5, 1.5))
    return text


def refusals(items: int, seconds: float) -> None:
    bad = [f"construction of {100 + row} " for row in random.Random(0).sample(range(1000), 10)]

    def failing(fault: Any) -> Callable[[Any], Any]:
        def reply(body: Any) -> Any:
            if fault is None or not any(row in body["messages"][-1]["content"] for row in bad):
                return written(body, seconds)
            if not isinstance(fault, HttpError):  # such a reply is written before it turns out useless
                written(body, seconds)
            return fault

        return reply

    run(failing(None), 1, 1)  # loads the word lists
    calm, _ = run(failing(None), 1000, items)
    print(f"undisturbed: {calm:.1f} s", flush=True)
    for name, fault in ROW_FAULTS.items():
        taken, rows = run(failing(fault), 1000, items)
        print(f"{name}: {taken / calm:.2f} times as long, {dict(rows)}", flush=True)


def limited(kind: str, retry_after: bool, items: int, seconds: float) -> None:
    arrivals: list[tuple[float, bool]] = []
    limits: list[RateLimit] = []

    def reply(body: Any) -> Any:
        limits[:] = limits or [RateLimit(kind, _ALLOWED, 60)]
        arrivals.append((time.monotonic(), bool(wait := limits[0].wait())))
        return (
            HttpError(429, {"Retry-After": ceil(wait)} if retry_after else {})
            if wait
            else written(body, seconds)
        )

    _, rows = run(reply, 15 * _ALLOWED, items)
    refused, minutes = sum(refused for _, refused in arrivals), (arrivals[-1][0] - arrivals[0][0]) / 60
    allowed = _ALLOWED * (1 + minutes if kind == "bucket" else ceil(minutes))
    print(
        f"{kind}, Retry-After {retry_after}: {(len(arrivals) - refused) / allowed:.1%} of the limit used, "
        f"{refused / len(arrivals):.1%} refused, {dict(rows)}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["refusals", "limits"])
    parser.add_argument("--items", type=int, default=128, help="rows in flight")
    parser.add_argument("--seconds", type=float, default=1, help="the mean time for a reply")
    options = parser.parse_args()
    if options.what == "refusals":
        refusals(options.items, options.seconds)
    else:
        run(rewrite_corpus_row, 1, 1)  # imports everything before the threads do
        with ThreadPoolExecutor(4) as threads:
            servers = product(["bucket", "window"], [True, False])
            list(threads.map(lambda server: limited(*server, options.items, options.seconds), servers))
