"""--retry-failed and the spending limits through simplify's driver."""

import json

import pyarrow.parquet as pq
import pytest
from levelmill.jobs import pools
from levelmill.jobs.simplify import simplify
from levelmill.jobs.status import run_status
from levelmill.rules.errors import Outage, UsageError
from support.cli import EASY, corpus, results, rewrite_corpus_row
from support.instant import Scorers


def test_only_failed_rows_are_redone_with_other_settings_and_a_retry_resumes(tmp_path, endpoint, monkeypatch):
    monkeypatch.setattr(pools, "_scorers", lambda settings: Scorers())
    (tmp_path / "in.jsonl").write_text(corpus(9))
    flags = {"target": "B1", "preset": "cpu", "endpoint": endpoint.url, "shard_size": 3, "method": "prompt"}
    config = {"cluster": {"items": 1}}

    def command(retry, **changed):
        return simplify([str(tmp_path / "in.jsonl")], str(tmp_path / "run"), flags | changed, config, retry)

    def fail_some(body):
        reply = rewrite_corpus_row(body)
        return "I cannot help with that." if reply in map(EASY.format, (101, 106, 107)) else reply

    endpoint.reply = fail_some
    with pytest.raises(Outage, match="--max-tokens"):
        command(False, max_tokens=1)
    with pytest.raises(UsageError, match="not finished"):
        command(True)
    run = command(False)
    before, untouched = results(run.url), (tmp_path / "run/data/00000001.g00.parquet").stat().st_ino
    assert [row["id"] for row in before if row["status"] == "failed"] == ["001", "006", "007"]
    with pytest.raises(UsageError, match="keeps each row's target"):
        command(True, target="A2")

    endpoint.reply = rewrite_corpus_row
    endpoint.requests.clear()
    with pytest.raises(Outage, match="--max-tokens"):
        command(True, model="stronger", max_tokens=1)
    assert (run.finished(), run_status(run)["statuses"]["failed"]) == (False, 2)
    command(True, model="stronger")

    assert [body["model"] for body in endpoint.requests] == ["stronger"] * 3
    after = pq.read_table(tmp_path / "run/data").to_pylist()
    assert [row["simplified"] for row in after] == [EASY.format(100 + n) for n in range(9)]
    assert (after[0], after[8]) == (before[0], before[8])
    assert after[1]["prompt_tokens"] > before[1]["prompt_tokens"]
    assert (tmp_path / "run/data/00000001.g00.parquet").stat().st_ino == untouched
    assert run.summary()["statuses"]["on_target"] == run.summary()["rows"] == 9
    (retry,) = json.loads((tmp_path / "run/manifest.json").read_text())["retries"]
    assert (retry["generation"], retry["settings"]["engine"]["model"]) == (1, "stronger")
    assert command(True).finished()
    assert len(endpoint.requests) == 3
