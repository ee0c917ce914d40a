import json
import os
import socket
import subprocess
import sys

import pytest
from support.cli import COMMAND, levelmill
from support.runs import write_rows
from support.tiny import tiny_llama

pytestmark = pytest.mark.slow

CHATS = [
    {"messages": [{"role": "user", "content": f"Say {n}"}, {"role": "assistant", "content": "Ok."}]}
    for n in range(10)
]


@pytest.fixture
def training(tmp_path):
    """Nine pairs in batches of four, so that one of two processes has no pair in an epoch's last batch."""
    pairs = write_rows(tmp_path / "pairs.jsonl", CHATS)
    flags = ["--learning-rate", "0.01", "--epochs", "8", "--batch-size", "4", "--dropout", "0"]
    return [
        "train",
        "simplifier",
        pairs,
        "--model",
        tiny_llama(tmp_path / "base"),
        *flags,
        "--checkpoint-steps",
        "3",
    ]


def losses(folder):
    return [entry["held_out_loss"] for entry in json.loads((folder / "training.json").read_text())["history"]]


def test_two_processes_take_the_steps_of_one_and_the_result_runs_as_a_model(tmp_path, training, monkeypatch):
    monkeypatch.setenv("LEVELMILL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
    where = ["--main_process_ip", "127.0.0.1", "--main_process_port", str(port), "--no_python", COMMAND]
    done = subprocess.run(
        [*launch, *where, *training, "-o", tmp_path / "two"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Use it with") == 1
    assert levelmill(*training, "-o", tmp_path / "one").returncode == 0
    assert losses(tmp_path / "two")[:3] == pytest.approx(losses(tmp_path / "one")[:3], rel=1e-3)

    output = tmp_path / "predicted.jsonl"
    done = levelmill("predict", tmp_path / "pairs.jsonl", "--model", tmp_path / "two", "-o", output)
    assert done.returncode == 0, done.stderr
    assert {json.loads(line)["simplified"] for line in output.read_text().splitlines()} == {"Ok."}
