"""Which preset and writer a machine gets, on a stand-in for nvidia-smi."""

import os

import pytest
from levelmill.jobs import gpus
from levelmill.jobs.pools import engine_pools
from levelmill.jobs.settings import load_settings
from levelmill.methods.tools import Role
from levelmill.rules.errors import UsageError


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def fit(*cards, vllm=True):
        listed = "\n".join(cards)
        (tmp_path / "nvidia-smi").write_text(f'#!/bin/sh\n[ "$1" = -L ] && echo GPU 0 || echo "{listed}"\n')
        (tmp_path / "nvidia-smi").chmod(0o755)
        monkeypatch.setattr(gpus, "find_spec", lambda name: vllm)

    return fit


@pytest.mark.parametrize(
    ("mib", "parallel", "writer", "scorers_on_gpu"),
    [
        (8188, 1, "Qwen3-4B-AWQ", False),
        (12288, 1, "Qwen3-4B-AWQ", True),
        (15360, 1, "Qwen3-8B-AWQ", True),
        (23034, 1, "Qwen3-8B-AWQ", True),
        (23034, 2, "Qwen3-8B", True),
        (81559, 1, "Qwen3-8B", True),
    ],
)
def test_the_writer_fits_the_memory_and_is_named(machine, capsys, mib, parallel, writer, scorers_on_gpu):
    machine(f"NVIDIA Card, {mib}, 580.65.06, 8.9")
    settings = load_settings({}, {"engine": {"tensor_parallel": parallel}})
    assert (settings.engine.model, settings.cluster.scorers.gpus > 0) == (f"Qwen/{writer}", scorers_on_gpu)
    assert not scorers_on_gpu or (1 - settings.engine.gpu_memory) * mib > 4000
    assert settings.cluster.items == 2 * settings.engine.concurrency >= 32
    engine_pools(settings, [Role.WRITER])
    assert f"GB: Qwen/{writer} takes" in capsys.readouterr().err


def test_the_users_choice_a_cluster_and_a_resume_are_left_alone(machine, monkeypatch):
    machine("Small, 8188, 580.65, 8.9", "Large, 81559, 580.65, 9.0")
    assert load_settings({"model": "mine"}).engine.model == "mine"
    assert load_settings({"preset": "gpu", "ray": "auto"}).engine.model == "Qwen/Qwen3-8B"
    assert load_settings({"ray": "auto"}, resumed_preset="cpu").preset == "cpu"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    assert load_settings({}).engine.model == "Qwen/Qwen3-8B"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert load_settings({}).preset == "cpu"


@pytest.mark.parametrize(
    ("card", "vllm", "lack"),
    [
        ("Laptop GPU, 6144, 580.65, 8.6", True, "6 GB"),
        ("L40S, 46068, 550.90.07, 8.9", True, "version 550"),
        ("V100, 32768, 580.65, 7.0", True, "capability 7.0"),
        ("L40S, 46068, 580.65, 8.9", False, "not installed"),
        ("GB10, [N/A], 580.65, 12.1", False, "not installed"),
    ],
)
def test_a_machine_that_cannot_run_the_gpu_preset_gets_the_cpu_preset(machine, caplog, card, vllm, lack):
    machine(card, vllm=vllm)
    assert load_settings({}).preset == "cpu" and lack in caplog.text
    with pytest.raises(UsageError, match=lack):
        engine_pools(load_settings({"preset": "gpu"}), [Role.WRITER])
