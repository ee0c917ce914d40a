"""`pairs` with LaBSE: against KazSim's own answers, on Ray, and with a model that knows no Kazakh."""

import json

import pytest
import yaml
from levelmill.kazakh.mining.counts import sentences_in
from support.cli import levelmill, results
from support.kazakh import EXAMPLE, LIGHT, asked, split_in_two, write_corpus

pytestmark = pytest.mark.slow


def test_a_replay_of_kazsim_is_mostly_kept(public_data, endpoint, tmp_path):
    rows = map(json.loads, (public_data / "kazakh" / "kazsim.jsonl").read_text().splitlines())
    # The answer to a row of several sentences is the answer to none of them.
    split = ((sentences_in(row["original"]), row["reference"]) for row in rows)
    answers = {sentences[0]: reference for sentences, reference in split if len(sentences) == 1}
    source = tmp_path / "kazsim.txt"
    source.write_text("\n".join(answers))
    endpoint.reply = lambda body: answers[asked(body)]
    run = tmp_path / "run"
    done = levelmill(
        "pairs", source, "-o", run, "--preset", "cpu", "--endpoint", endpoint.url, "--max-pairs", 60
    )
    assert done.returncode == 0, done.stderr
    statuses = [row["status"] for row in results(run)]
    assert statuses.count("kept") == 60 and statuses.count("rejected") < 30
    assert levelmill("export", run, "-o", tmp_path / "dataset").returncode == 0
    print(done.stdout)


def test_on_ray(endpoint, tmp_path):
    endpoint.reply = split_in_two
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(LIGHT))
    corpus, run = write_corpus(tmp_path / "a.jsonl", [*range(20), 3]), tmp_path / "run"
    flags = ["--preset", "cpu", "--config", tmp_path / "config.yaml", "--ray", "local", "--shard-size", 6]
    done = levelmill("pairs", corpus, "-o", run, "--endpoint", endpoint.url, "--max-pairs", 15, *flags)
    assert done.returncode == 0, done.stderr
    assert [row["status"] for row in results(run)] == ["kept"] * 15 + ["mined"] * 5


def test_an_english_models_garbage_is_rejected(tmp_path):
    run, model = tmp_path / "run", "HuggingFaceTB/SmolLM2-135M-Instruct"
    done = levelmill("pairs", EXAMPLE, "-o", run, "--preset", "cpu", "--model", model, "--max-rounds", 1)
    assert done.returncode == 0, done.stderr
    assert [row["status"] for row in results(run)] == ["rejected"] * 6
    print(*((row["reason"], row["rejected_text"][:100]) for row in results(run)), sep="\n")
