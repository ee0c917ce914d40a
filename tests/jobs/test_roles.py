"""A method with several models, through the command: which pools start, and what the trace stores."""

import json
import shutil

import pytest
import yaml
from levelmill.jobs.settings import load_settings
from levelmill.jobs.simplify import simplify_job
from levelmill.methods.tools import Role
from support.cli import EASY, EXAMPLES, corpus, levelmill, results
from support.endpoint import Endpoint

FIRST = EASY.format(100)
SECOND = FIRST.replace("homes", "houses")


def language_pools(config=None, **flags):
    settings = load_settings({"preset": "cpu", "target": "B1", **flags}, config)
    return {pool.name: pool.on_demand for pool in simplify_job(settings).pools if pool.name in set(Role)}


def test_each_model_that_a_method_uses_has_a_pool_and_the_referees_waits():
    assert language_pools(method="mrs-rule") == {}
    assert language_pools(method="saga") == {"writer": False}
    assert language_pools(method="ez-scalar") == {"writer": False, "second_writer": False, "referee": True}


def test_a_given_model_plays_every_role_that_the_config_names_no_other_for():
    assert language_pools(method="ez-scalar", model="one") == {"writer": False}
    assert language_pools(method="ez-scalar", endpoint="http://127.0.0.1:9/v1") == {"writer": False}
    config = {"referee": {"model": "other"}}
    assert language_pools(config, method="ez-scalar", model="one") == {"writer": False, "referee": True}


def favouring(text):
    def reply(body):
        asked = body["messages"][-1]["content"]
        if "Version A" in asked:
            return "Choice: " + ("A" if f"A: {text}" in asked else "B")
        return "Too long." if asked.startswith("Criticise") else text

    return reply


@pytest.mark.parametrize(
    "where", [[], pytest.param(["--ray", "local"], marks=pytest.mark.slow)], ids=["here", "ray"]
)
def test_three_models_a_replaced_prompt_and_the_trace(tmp_path, where):
    (tmp_path / "in.jsonl").write_text(corpus(1))
    with (
        Endpoint(favouring(FIRST)) as one,
        Endpoint(favouring(SECOND)) as two,
        Endpoint(favouring(SECOND)) as third,
    ):
        config = {
            "second_writer": {"endpoint": two.url},
            "referee": {"endpoint": third.url},
            "prompts": {"ez-critique": "Criticise {{ draft }}"},
        }
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
        flags = ["--preset", "cpu", "--endpoint", one.url, "--config", "config.yaml", "--trace", *where]
        done = levelmill(
            "simplify",
            "in.jsonl",
            "-o",
            "run",
            "--target",
            "B1",
            "--method",
            "ez-scalar",
            *flags,
            cwd=tmp_path,
        )
    assert done.returncode == 0, done.stderr
    assert [row["simplified"] for row in results(tmp_path / "run")] == [SECOND]
    assert [len(server.requests) for server in (one, two, third)] == [4, 4, 1]
    assert two.requests[1]["messages"][0]["content"] == f"Criticise {FIRST}"
    (trace,) = [json.loads(path.read_text()) for path in (tmp_path / "run" / "trace").iterdir()]
    assert trace["id"] == "000"
    assert [call["role"] for round in trace["rounds"] for call in round["calls"]].count("referee") == 1
    assert {candidate["text"] for candidate in trace["rounds"][1]["candidates"]} == {FIRST, SECOND}


@pytest.mark.slow
@pytest.mark.parametrize("method", ["mrs-joint", "best_of_three:simplify"])
def test_rules_and_plug_ins_run_on_ray(tmp_path, endpoint, method):
    (tmp_path / "in.jsonl").write_text(corpus(1))
    shutil.copy(EXAMPLES.with_name("best_of_three.py"), tmp_path)
    endpoint.reply = favouring(FIRST)
    flags = ["--preset", "cpu", "--endpoint", endpoint.url, "--method", method, "--ray", "local", "--trace"]
    done = levelmill("simplify", "in.jsonl", "-o", "run", "--target", "B1", *flags, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert [row["status"] in ("on_target", "nearest") for row in results(tmp_path / "run")] == [True]
