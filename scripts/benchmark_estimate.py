"""`estimate` beside the full run that it projects.

    python scripts/benchmark_estimate.py [--data FOLDER] [--sample 100]

The scorers are real. The language model is simulated: an endpoint with a few slots and a fixed time for each
word answers each ASSET sentence with one of its ten human simplifications, chosen by the request's seed.
"""

import argparse
import json
import os
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.cli import levelmill
from support.endpoint import Endpoint

SLOTS = 8
SECONDS_PER_WORD = 0.15


def replayed(data: Path):
    sources = (data / "asset/asset.test.orig").read_text().splitlines()
    references = [path.read_text().splitlines() for path in sorted(data.glob("asset/asset.test.simp.*"))]
    slots = threading.Semaphore(SLOTS)

    def reply(body):
        asked = " ".join(message["content"] for message in body["messages"])
        found = next((at for at, source in enumerate(sources) if source[:50] in asked), None)
        text = "" if found is None else references[body["seed"] % len(references)][found]
        with slots:
            time.sleep(SECONDS_PER_WORD * len(text.split()))
        return text or body["messages"][-1]["content"]

    return sources, reply


def answer(*arguments):
    done = levelmill(*arguments, "--json")
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("LEVELMILL_DATA", "public-data"))
    parser.add_argument("--sample", type=int, default=100)
    given = parser.parse_args()
    sources, reply = replayed(given.data)
    with tempfile.TemporaryDirectory() as folder, Endpoint(reply) as endpoint:
        (corpus := Path(folder, "in.json")).write_text(json.dumps(sources))
        job = [corpus, "--target", "B1", "--preset", "cpu", "--endpoint", endpoint.url, "--max-rounds", 2]
        projected = answer("estimate", *job, "--sample", given.sample)
        began = time.monotonic()
        run = answer("simplify", *job, "-o", Path(folder, "run"))
        run["hours"] = (time.monotonic() - began) / 3600
    run["usable_items"] = run["statuses"]["on_target"] + run["statuses"]["already_simple"]
    print(f"{len(sources)} rows, a sample of {given.sample}")
    for name in ("usable_items", "prompt_tokens", "completion_tokens", "hours"):
        value, low, high = projected[name].values()
        error = value / run[name] - 1
        print(f"{name:<18} {value:.5g} ({low:.5g} to {high:.5g}), really {run[name]:.5g}: {error:+.1%}")


if __name__ == "__main__":
    main()
