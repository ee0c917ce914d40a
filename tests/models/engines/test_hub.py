import os
import shutil

import pytest
from levelmill.models.hub import cache_folder, locate, needed_files, pinned, revision_of
from levelmill.rules.errors import Outage, UsageError
from support.endpoint import HttpError

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.mark.parametrize(
    ("needed", "spare"),
    [
        (
            "config.json model.safetensors vocab.txt",
            "pytorch_model.bin onnx/model.onnx onnx/config.json tf_model.h5",
        ),
        ("config.json pytorch_model.bin", "training_args.bin README.md checkpoint-9/model.safetensors"),
        ("1_Pooling/config.json 2_Dense/pytorch_model.bin model.safetensors", "pytorch_model.bin"),
        ("model-1-of-2.safetensors model-2-of-2.safetensors", "consolidated.safetensors"),
    ],
)
def test_one_copy_of_the_weights_is_needed(needed, spare):
    assert needed_files(f"{spare} {needed}".split()) == needed.split()


@pytest.fixture
def offline_copy(tmp_path, monkeypatch):
    """A Hub cache holding one model, with the network switched off."""
    snapshot = locate(MODEL, "--model").folder
    repository = snapshot.parents[1]
    copy = tmp_path / repository.name
    shutil.copytree(repository, copy, copy_function=os.symlink)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    return copy / "snapshots" / snapshot.name


def test_a_cached_model_needs_no_network(offline_copy):
    files = locate(MODEL, "--model")
    assert files.folder == offline_copy
    assert locate(MODEL, "--model", files.revision) == files


def test_a_run_keeps_its_revision_when_the_branch_moves(offline_copy):
    (offline_copy.parents[1] / "refs/main").unlink()
    (offline_copy.parents[1] / "refs/main").write_text("0" * 40)
    with pinned({MODEL: offline_copy.name}):
        assert locate(MODEL, "--model").folder == offline_copy
    with pytest.raises(UsageError):
        locate(MODEL, "--model")


@pytest.mark.parametrize(("status", "raised"), [(503, Outage), (403, UsageError), (404, UsageError)])
def test_a_hub_that_is_down_is_an_outage_and_a_refusal_is_not(
    tmp_path, endpoint, monkeypatch, status, raised
):
    endpoint.down = HttpError(status)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", endpoint.url)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with pytest.raises(raised, match=f"(?s){MODEL}.*{status}"):
        locate(MODEL, "--model")


def test_half_a_download_gives_a_revision_but_not_a_model(offline_copy):
    (offline_copy / "model.safetensors").unlink()
    assert revision_of(MODEL, "--model") == offline_copy.name
    with pytest.raises(UsageError, match=f"{MODEL}.*--model"):
        locate(MODEL, "--model")


def test_a_folders_revision_follows_its_contents(tmp_path, monkeypatch):
    monkeypatch.setenv("LEVELMILL_CACHE", str(tmp_path / "cache"))
    assert cache_folder() == tmp_path / "cache"
    for name in ("one", "copy"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "model.safetensors").write_bytes(bytes(2**24 + 1))
    before = locate(str(tmp_path / "one"), "--model").revision
    assert revision_of(str(tmp_path / "copy"), "--model") == before
    (tmp_path / "one" / "model.safetensors").write_bytes(bytes(2**24) + b"!")
    assert revision_of(str(tmp_path / "one"), "--model") != before
