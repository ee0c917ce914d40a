"""The installed command, run as a user runs it."""

import json
import subprocess
import sys
import time
from pathlib import Path

from levelmill.corpus.store import Run

COMMAND = str(Path(sys.executable).with_name("levelmill"))
EXAMPLES = Path(__file__).parents[2] / "examples" / "articles.jsonl"

HARD = (
    "Although the city had anticipated considerable opposition, it ultimately authorised "
    "the construction of {} additional homes adjacent to the river."
)
EASY = "The city thought many people would be against it. But it agreed to build {} more homes by the river."


def levelmill(*arguments, **options):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)


def start_levelmill(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # As a shell starts a background job: with Ctrl-C ignored.
    ignoring = ["sh", "-c", 'trap "" INT; exec "$@"', "sh"]
    return subprocess.Popen([*ignoring, COMMAND, *map(str, arguments)], **pipes, **options)


def corpus(rows):
    """JSON Lines of hard paragraphs that differ by a number."""
    return "".join(json.dumps({"id": f"{n:03}", "text": HARD.format(100 + n)}) + "\n" for n in range(rows))


def rewrite_corpus_row(body):
    """An endpoint's reply to a row of `corpus`."""
    asked = " ".join(message["content"] for message in body["messages"])
    return EASY.format(asked.rpartition("construction of ")[2].split()[0])


def results(run):
    return [row for table in Run(str(run)).tables() for row in table.to_pylist()]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
