"""A misbehaving server or Hub through simplify's driver, with scripted scorers."""

import time

import pytest
from levelmill.jobs import pools
from levelmill.jobs.benchmark import benchmark, describe
from levelmill.jobs.simplify import simplify
from levelmill.rules.errors import Outage, UsageError
from support.cli import EASY, corpus, results, rewrite_corpus_row
from support.endpoint import ROW_FAULTS
from support.instant import Scorers


@pytest.fixture
def command(tmp_path, endpoint, monkeypatch):
    monkeypatch.setattr(pools, "_scorers", lambda settings: Scorers())
    (tmp_path / "in.jsonl").write_text(corpus(6))
    endpoint.reply = rewrite_corpus_row
    flags = {"target": "B1", "preset": "cpu", "endpoint": endpoint.url, "shard_size": 3, "method": "prompt"}
    config = {"cluster": {"items": 2}}
    return lambda **more: simplify([str(tmp_path / "in.jsonl")], str(tmp_path / "run"), flags | more, config)


def test_a_refused_row_fails_alone_with_the_servers_words(command, endpoint):
    endpoint.reply = lambda body: ROW_FAULTS["400"] if " 104 " in str(body) else rewrite_corpus_row(body)
    rows = results(command().url)
    refused = rows.pop(4)
    assert (refused["status"], refused["reason"]) == ("failed", "refused") and "E1047" in refused["doubt"]
    assert [row["simplified"] for row in rows] == [EASY.format(100 + n) for n in (0, 1, 2, 3, 5)]


def test_another_model_at_the_resume_is_refused_by_name(command, endpoint):
    with pytest.raises(Outage, match="--max-tokens"):
        command(max_tokens=1)
    endpoint.models = ["another"]
    with pytest.raises(UsageError, match='"scripted" and is now "another"'):
        command()
    endpoint.models = ["scripted"]
    assert command().finished()


def test_a_model_that_does_not_exist_is_found_before_the_corpus_is_staged(command, monkeypatch):
    monkeypatch.setattr("levelmill.corpus.store.Run.plan", None)
    with pytest.raises(UsageError, match="no such folder"):
        command(classifier=["./missing"])


@pytest.mark.parametrize("slow", ["writer", "scorers"])
def test_the_benchmark_names_the_pool_that_holds_the_run_back(command, endpoint, monkeypatch, slow):
    def level(self, batch, rate=Scorers.level):
        time.sleep(0.3 * (slow == "scorers"))
        return rate(self, [("Although",)] * len(batch))

    monkeypatch.setattr(Scorers, "level", level)
    monkeypatch.setattr("levelmill.actors.lexical.Lexical.guard", lambda self, batch: [None] * len(batch))
    endpoint.reply = lambda body: time.sleep(0.3 * (slow == "writer")) or "Yes."
    flags = {"preset": "cpu", "endpoint": endpoint.url, "method": "prompt"}
    speed = benchmark(flags, {"engine": {"concurrency": 2}, "cluster": {"items": 6}}, minutes=0.05)
    assert f"the {slow} pool" in describe(speed)
    assert speed.paragraphs_an_hour < 3600 * 10
