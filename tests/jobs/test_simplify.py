"""The command, end to end: real scorers and stores, and a scripted endpoint unless a test names a model."""

import json
import signal
import subprocess
import sys
import threading

import boto3
import pytest
from levelmill.corpus.store import Run
from support.cli import (
    EASY,
    EXAMPLES,
    corpus,
    levelmill,
    results,
    rewrite_corpus_row,
    start_levelmill,
    wait_until,
)
from support.endpoint import HttpError


@pytest.fixture
def command(tmp_path, endpoint):
    (tmp_path / "in.jsonl").write_text(corpus(12))
    endpoint.reply = rewrite_corpus_row
    flags = ["--target", "B1", "--preset", "cpu", "--endpoint", endpoint.url, "--shard-size", 3]
    flags += ["--max-rounds", 1]
    return ["simplify", tmp_path / "in.jsonl", "-o", tmp_path / "run", *flags]


def assert_every_row_once(run, rows=12):
    found = results(run)
    assert [(row["id"], row["status"]) for row in found] == [(f"{n:03}", "on_target") for n in range(rows)]
    assert [row["simplified"] for row in found] == [EASY.format(100 + n) for n in range(rows)]


def test_a_run_its_status_its_export_and_its_resume(command, tmp_path, endpoint):
    run = tmp_path / "run"
    done = levelmill(*command)
    assert done.returncode == 0, done.stderr
    assert "Before" in done.stdout
    assert_every_row_once(run)
    assert {path.name for path in run.iterdir()} >= {"manifest.json", "summary.json", "data", "_SUCCESS"}

    status = json.loads(levelmill("status", run, "--json").stdout)
    assert (status["finished"], status["statuses"]["on_target"]) == (True, 12)
    assert levelmill("export", run, "-o", tmp_path / "out.txt").returncode == 0
    assert EASY.format(111) in (tmp_path / "out.txt").read_text()

    asked = len(endpoint.requests)
    assert levelmill(*command).returncode == 0
    assert len(endpoint.requests) == asked
    refused = levelmill(*command, "--target", "A2")
    assert (refused.returncode, "target" in refused.stderr) == (2, True)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_resumes_without_redoing_a_committed_shard(command, tmp_path, endpoint, stop):
    released = threading.Event()

    def hold_the_later_rows(body):
        reply = rewrite_corpus_row(body)
        if reply > EASY.format(105):
            released.wait()
        return reply

    endpoint.reply = hold_the_later_rows
    process = start_levelmill(*command)
    wait_until(lambda: len(list(tmp_path.glob("run/data/*.parquet"))) == 2 and len(endpoint.requests) == 12)
    process.send_signal(stop)
    _, said = process.communicate(timeout=60)
    if stop != signal.SIGKILL:
        assert (process.returncode, "same command" in said, "Traceback" in said) == (1, True, False)
    assert not Run(str(tmp_path / "run")).finished()

    released.set()
    endpoint.requests.clear()
    assert levelmill(*command).returncode == 0
    assert len(endpoint.requests) == 6
    assert_every_row_once(tmp_path / "run")


def test_a_dead_endpoint_fails_no_row(command, tmp_path, endpoint):
    (tmp_path / "config.yaml").write_text("engine: {patience: 0.5}")
    endpoint.reply = lambda body: HttpError(503)
    stopped = levelmill(*command, "--config", tmp_path / "config.yaml")
    assert (stopped.returncode, "Traceback" in stopped.stderr) == (1, False)
    assert results(tmp_path / "run") == []


def test_from_s3_to_s3_on_ray(command, bucket):
    boto3.client("s3").put_object(Bucket=bucket.removeprefix("s3://"), Key="in/a.jsonl", Body=corpus(12))
    done = levelmill("simplify", f"{bucket}/in/", "-o", f"{bucket}/run", *command[4:], "--ray", "local")
    assert done.returncode == 0, done.stderr
    assert_every_row_once(f"{bucket}/run")


def test_the_cpu_preset_with_a_real_model(tmp_path):
    flags = ["--preset", "cpu", "--model", "HuggingFaceTB/SmolLM2-135M-Instruct", "--max-rounds", 1]
    done = levelmill("simplify", EXAMPLES, "-o", tmp_path / "run", "--target", "B1", *flags)
    assert done.returncode == 0, done.stderr
    rows = results(tmp_path / "run")
    assert [row["id"] for row in rows] == [
        json.loads(line)["id"] for line in EXAMPLES.read_text().splitlines()
    ]
    assert any(row["completion_tokens"] for row in rows)
    assert rows[-1]["status"] == "already_simple"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([EXAMPLES, "--target", "B1", "--colour"], "--colour"),
        (["missing.csv", "--target", "B1"], "missing.csv"),
        ([EXAMPLES, "--target", "B1", "--text-column", "body"], "body"),
        ([EXAMPLES, "--target", "B1", "--method", "magic"], "ladder"),
        ([EXAMPLES], "--target"),
    ],
)
def test_a_wrong_call_gets_one_line_and_leaves_nothing(tmp_path, arguments, named):
    refused = levelmill("simplify", "-o", tmp_path / "run", "--preset", "cpu", *arguments)
    assert (refused.returncode, refused.stderr.count("\n"), named in refused.stderr) == (2, 1, True)
    assert not list(tmp_path.glob("run/**/*.*"))


def test_help_imports_nothing_heavy():
    code = "import sys; from levelmill.jobs.cli import run; run(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"ray", "torch", "pyarrow", "pydantic", "numpy"}.isdisjoint(loaded.split())
