"""Replaced prompts, plug-in methods and the trace."""

import sys
from pathlib import Path

import pytest
from levelmill.methods.catalogue import find_method
from levelmill.methods.prompts import check_prompts
from levelmill.rules.errors import UsageError
from levelmill.rules.levels import Level
from support.scripted import Script

SOURCE = "The committee purchased 45 additional bicycles because numerous pupils had requested them."
EASY = "The group bought 45 more bikes because many children had asked for them."
WRONG = EASY.replace("45", "54")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    sys.modules.pop("own_method", None)


async def test_a_prompt_can_be_replaced_and_the_text_is_never_evaluated():
    source, script = SOURCE + " It wrote {{ 6 * 7 }} on them.", Script([EASY])
    prompts = {"prompt": "{% include 'reader.jinja' %}|{{ text }}", "reader": "For {{ target }}"}
    await script.simplify(source, method="prompt", prompts=prompts)
    assert script.requests[0].messages[0].content == f"For A2|{source}"


@pytest.mark.parametrize(
    ("prompts", "named"), [({"sage": ""}, "saga-list"), ({"ez-vote": "{{"}, "prompts.ez-vote")]
)
def test_an_unknown_or_broken_prompt_is_refused(prompts, named):
    with pytest.raises(UsageError, match=named):
        check_prompts(prompts)


async def test_an_unknown_variable_names_those_that_exist():
    with pytest.raises(UsageError, match="it is given text, target"):
        await Script().simplify(SOURCE, method="prompt", prompts={"prompt": "{{ txet }}"})


async def test_the_trace_holds_each_rounds_calls_and_verdicts():
    script = Script(["list", WRONG, "list", EASY], {EASY: Level.A2})
    (trace,) = (await script.simplify(SOURCE, method="saga", trace=True)).trace
    first, second = trace["rounds"]
    assert [call["reply"]["text"] for call in first["calls"]] == ["list", WRONG]
    assert SOURCE in first["calls"][0]["request"]["messages"][1]["content"]
    assert [(c["verdict"], c["reason"]) for c in first["candidates"]] == [("rejected", "number_changed")]
    assert [(c["text"], c["cefr"], c["meaning"]) for c in second["candidates"]] == [(EASY, "A2", 0.9)]
    assert (await Script([EASY]).simplify(SOURCE, method="prompt")).trace == ()


async def test_the_example_plug_in_is_found_from_the_working_directory(folder):
    example = Path(__file__).parents[2] / "examples" / "best_of_three.py"
    (folder / "own_method.py").write_bytes(example.read_bytes())
    script = Script([WRONG, EASY, WRONG], {EASY: Level.A2})
    assert (await script.simplify(SOURCE, method="own_method:simplify")).simplified == EASY
    assert len({request.seed for request in script.requests}) == 3


@pytest.mark.parametrize(
    ("name", "named"),
    [
        ("sage", "saga"),
        ("no_such_module:run", "No module named 'no_such_module'"),
        ("own_method:missing", "missing"),
        ("own_method:plain", "async def"),
        ("own method:", "cannot load"),
    ],
)
def test_a_method_that_cannot_be_used_is_named(folder, name, named):
    (folder / "own_method.py").write_text("def plain(item, tools): ...")
    with pytest.raises(UsageError, match=named):
        find_method(name)


async def test_a_plug_in_cannot_deliver_unjudged_text(folder):
    (folder / "own_method.py").write_text("async def run(item, tools): return 'Easy.'")
    with pytest.raises(UsageError, match="must return a verdict"):
        await Script().simplify(SOURCE, method="own_method:run")
