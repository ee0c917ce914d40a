"""`estimate` beside the full run that it projects.

    python scripts/benchmark_estimate.py [--data FOLDER] [--sample 100] [--instant-scorers]

The scorers are real. The language model is simulated: an endpoint with a few slots and a fixed time for each
word answers each ASSET sentence with one of its ten human simplifications, chosen by the request's seed.
`--instant-scorers` leaves out the meaning and entailment models, so that on a busy machine the time is the
engine's and not that of whatever else is running.
"""

import argparse
import io
import json
import os
import sys
import tempfile
import threading
import time
from contextlib import redirect_stdout
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from levelmill.jobs import cli, pools
from levelmill.models.cefr import load_classifier
from levelmill.rules.blocks import Check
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


class InstantScorers:
    def __init__(self, settings):
        self._classifier = load_classifier(settings.classifier, "cpu")

    def level(self, batch):
        return self._classifier.rate([text for (text,) in batch])

    def meaning(self, batch):
        return [0.9] * len(batch)

    def check(self, batch):
        return [Check(0.0, ())] * len(batch)


def answer(*arguments):
    with redirect_stdout(io.StringIO()) as printed:
        if status := cli.run([*map(str, arguments), "--json"]):
            sys.exit(status)
    return json.loads(printed.getvalue())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("LEVELMILL_DATA", "public-data"))
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--instant-scorers", action="store_true")
    given = parser.parse_args()
    if given.instant_scorers:
        pools._scorers = InstantScorers
    sources, reply = replayed(given.data)
    with tempfile.TemporaryDirectory() as folder, Endpoint(reply) as endpoint:
        (corpus := Path(folder, "in.json")).write_text(json.dumps(sources))
        job = [corpus, "--target", "B1", "--preset", "cpu", "--endpoint", endpoint.url, "--max-rounds", 2]
        answer("simplify", *job, "--limit", 3, "-o", Path(folder, "warm"))  # imports count for neither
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
