"""The CPU time and peak memory of each command and of the API, on an input and on one ten times larger.

    python scripts/benchmark_commands.py [--data FOLDER] [NAME...]

The scorers are real. The language model is an endpoint that splits a sentence at once, so the figures are
levelmill's own cost. `limits` gives it oversized input under a cap on memory and CPU time.
"""

import argparse
import gzip
import json
import os
import resource
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from levelmill.rules.sentences import split_sentences
from support.cli import COMMAND
from support.endpoint import Endpoint

MEMORY_CAP, SECONDS_CAP = 2 * 2**30, 120
API = (
    "import json, sys, levelmill; texts = [json.loads(line)['text'] for line in open(sys.argv[1])];"
    "levelmill.simplify(texts, 'B1', preset='cpu', endpoint=sys.argv[2], max_rounds=1)"
)
TABLE = "import sys, levelmill; levelmill.open_run(sys.argv[1]).table()"
# In a process of its own: a child's peak memory starts from its parent's.
STORE = (
    "import sys; from support.runs import complete, plan_run;"
    "complete(plan_run(sys.argv[1], sys.argv[2], shard_rows=1000)[0])"
)


def measure(command, capped=False):
    """CPU-seconds, peak MB and, if it did not exit with 0, its last words."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))

    with tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.DEVNULL,
            stderr=errors,
            preexec_fn=cap if capped else None,
            env=os.environ | {"PYTHONPATH": sys.path[-1]},
        )
        _, status, used = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        said = f" exit {child.returncode}: {errors.read().strip().splitlines()[-1:]}" if status else ""
    return f"{used.ru_utime + used.ru_stime:5.1f} s {used.ru_maxrss // 1024:5} MB{said}"


class Inputs:
    def __init__(self, data, folder):
        self.folder = folder
        self.speeches = sorted(data.glob("english/speeches/*"))
        found = (each for path in self.speeches[:12] for each in split_sentences(path.read_text()))
        self.sentences = [each for each in found if ", and " in each and 15 < len(each.split()) < 50]
        self.news = [line for line in (data / "kazakh/news.txt").read_text().splitlines() if line.strip()]

    def reply(self, body):
        asked = " ".join(message["content"] for message in body["messages"])
        source = next((each for each in self.sentences if each in asked), body["messages"][-1]["content"])
        return source.replace(", and ", ". And ")

    def file(self, name, rows):
        with (path := self.folder / name).open("w") as stream:
            stream.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        return path

    def english(self, rows):
        texts = enumerate(islice(cycle(self.sentences), rows))
        return self.file(
            f"{rows}.jsonl", ({"id": str(n), "text": text, "topic": "state"} for n, text in texts)
        )

    def kazakh(self, rows):
        return self.file(f"kk{rows}.jsonl", ({"text": text} for text in islice(cycle(self.news), rows)))

    def outputs(self, rows):
        pairs = ((text, text.replace(", and ", ". And ")) for text in islice(cycle(self.sentences), rows))
        return self.file(
            "outputs.jsonl", ({"original": a, "simplified": b, "reference": b} for a, b in pairs)
        )

    def stored(self, rows):
        if not (run := self.folder / f"stored{rows}").exists():
            measure([sys.executable, "-c", STORE, run, self.english(rows)])
        return run


def cases(inputs, url):
    """Each name's smaller size, and its command at a size."""
    job = ["--target", "B1", "--preset", "cpu", "--endpoint", url, "--max-rounds", 1]
    out = inputs.folder.joinpath

    def export(name, *flags):
        return lambda n: [COMMAND, "export", inputs.stored(n), "-o", out(name), *flags]

    return {
        "help": (0, lambda n: [COMMAND, "--help"]),
        "import": (0, lambda n: [sys.executable, "-c", "import levelmill"]),
        "text": (0, lambda n: [COMMAND, "simplify", "--text", inputs.sentences[0], *job]),
        "simplify": (10, lambda n: [COMMAND, "simplify", inputs.english(n), "-o", out(f"run{n}"), *job]),
        "api": (10, lambda n: [sys.executable, "-c", API, inputs.english(n), url]),
        "estimate": (10_000, lambda n: [COMMAND, "estimate", inputs.english(n), "--sample", 10, *job]),
        "plan": (10_000, lambda n: [sys.executable, "-c", STORE, out(f"stored{n}"), inputs.english(n)]),
        "status": (10_000, lambda n: [COMMAND, "status", inputs.stored(n)]),
        "report": (10_000, lambda n: [COMMAND, "report", inputs.stored(n)]),
        "open_run": (10_000, lambda n: [sys.executable, "-c", TABLE, inputs.stored(n)]),
        "export-parquet": (10_000, export("out.parquet")),
        "export-jsonl": (10_000, export("out.jsonl")),
        "export-csv": (10_000, export("out.csv")),
        "export-xlsx": (1000, export("out.xlsx")),
        "export-review": (1000, export("review.xlsx", "--review")),
        "level": (100, lambda n: [COMMAND, "level", inputs.english(n), "-o", out("levels.jsonl")]),
        "evaluate": (100, lambda n: [COMMAND, "evaluate", inputs.outputs(n), "--metrics", "sari,bleu"]),
        "pairs": (300, lambda n: [COMMAND, "pairs", inputs.kazakh(n), "-o", out(f"kk{n}"), "--mine-only"]),
        "morphology": (300, lambda n: [COMMAND, "morphology", inputs.kazakh(n), "-o", out("words.jsonl")]),
    }


def oversized(inputs):
    """Each file's name and its pieces, which are written one at a time."""
    packed = gzip.compress(b"word " * 2**18)
    return {
        "bomb.txt.gz": [packed] * 8000,
        "one-line.jsonl": [b'{"text": "', *[b"word " * 2**18] * 100, b'"}'],
        "array.json": [b"[", *[b'"Some words.",\n' * 2**16] * 120, b'""]'],
        "open-quote.csv": [b'id,text\n1,"', *[b"word " * 2**18] * 100],
        "no-full-stop.txt": [b"the cat and the dog " * 10**5],
        "book.md": [path.read_bytes() + b"\n\n" for path in inputs.speeches],
    }


def limits(inputs, url):
    # At C2 nothing needs a rewrite, which leaves the cost of reading, cutting, rating and joining.
    job = ["--target", "C2", "--preset", "cpu", "--endpoint", url]
    for name, pieces in oversized(inputs).items():
        with (path := inputs.folder / name).open("wb") as stream:
            stream.writelines(pieces)
        used = measure([COMMAND, "simplify", path, "-o", f"{path}.run", *job], capped=True)
        print(f"{name:<17}{path.stat().st_size / 1e6:6.1f} MB {used}", flush=True)
        path.unlink()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("LEVELMILL_DATA", "public-data"))
    parser.add_argument("names", nargs="*", help="default: all, and `limits`")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(given.data, Path(folder))
        with Endpoint(inputs.reply) as endpoint:
            for name, (rows, command) in cases(inputs, endpoint.url).items():
                if name in given.names or not given.names:
                    sizes = (rows, 10 * rows) if rows else (1,)
                    print(f"{name:<15}", *(f"{n:>8,} {measure(command(n))}" for n in sizes), flush=True)
            if "limits" in given.names or not given.names:
                limits(inputs, endpoint.url)


if __name__ == "__main__":
    main()
