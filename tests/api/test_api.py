"""The API and the commands that store nothing, with real scorers and a scripted endpoint."""

import asyncio
import io
import json
import subprocess
import sys
from datetime import date

import levelmill
import pyarrow as pa
import pytest
from levelmill.jobs.cli import run
from support.cli import EASY, HARD, corpus, rewrite_corpus_row
from support.endpoint import Endpoint, HttpError

SIMPLE = "I get up at seven. Then I walk to school."


@pytest.fixture(scope="module")
def server():
    with Endpoint(rewrite_corpus_row) as endpoint:
        yield endpoint


@pytest.fixture(scope="module")
def options(server):
    return {"preset": "cpu", "endpoint": server.url, "method": "prompt"}


@pytest.fixture(scope="module")
def flags(options):
    return ["--target", "B1", *(word for name, value in options.items() for word in (f"--{name}", value))]


@pytest.fixture(scope="module")
def mill(options):
    with levelmill.Mill(**options, config={"engine": {"patience": 0.2}}) as opened:
        yield opened


def test_importing_is_light_and_every_name_resolves():
    code = "import sys, levelmill; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"pyarrow", "pydantic", "numpy"}.isdisjoint(loaded.split())
    assert all(getattr(levelmill, name) for name in dir(levelmill))
    assert not hasattr(levelmill, "simplified")


def test_strings_give_a_result_each_in_order(mill):
    results = mill.simplify([HARD.format(100), None, SIMPLE], "B1")
    assert [(result.status, result.simplified) for result in results] == [
        (levelmill.Status.ON_TARGET, EASY.format(100)),
        (levelmill.Status.SKIPPED, None),
        (levelmill.Status.ALREADY_SIMPLE, SIMPLE),
    ]
    assert [result.target_cefr for result in mill.simplify(SIMPLE, ["B1", levelmill.Level.A1])] == [
        "A1",
        "B1",
    ]
    assert mill.simplify([], "B1") == []


async def test_both_forms_work_in_a_running_event_loop(mill):
    together = await asyncio.gather(*(mill.simplify_async(SIMPLE, target) for target in ("A2", "B2")))
    assert together == [mill.simplify(SIMPLE, "A2"), mill.simplify(SIMPLE, "B2")]


def test_a_table_keeps_its_other_columns_and_their_types(mill):
    day = date(2024, 2, 1)
    columns = {"ID": ["007", "007"], "Text": [SIMPLE] * 2, "target_cefr": ["C1", None], "status": [day, None]}
    found = mill.simplify(pa.table(columns), "A2,B1").select(["id", "target_cefr", "status", "input_status"])
    assert [tuple(row.values()) for row in found.to_pylist()] == [
        ("007", "C1", "already_simple", day),
        ("007", "A2", "already_simple", None),
        ("007", "B1", "already_simple", None),
    ]


def test_dicts_and_data_frames_come_back_as_their_like(mill):
    rows = [
        {"id": "007", "text": SIMPLE, "status": {"seen": True}},
        {"id": "b", "text": 5, "day": date(2024, 2, 1)},
    ]
    assert [
        (row["id"], row["status"], row["input_status"], row["day"]) for row in mill.simplify(rows, "B1")
    ] == [
        ("007", "already_simple", {"seen": True}, None),
        ("b", "skipped", None, date(2024, 2, 1)),
    ]
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {"text": [SIMPLE, pandas.NA, 5], 0: pandas.array([1, None, 3])}, index=["x", "x", "y"]
    )
    found = mill.simplify(frame, "A2,B1")
    assert list(found.index) == [*"xxxxyy"]
    assert list(found["reason"].fillna("")[::2]) == ["", "empty_text", "not_text"]
    assert (found["0"].dtype, found["0"].iloc[-1]) == ("Int64", 3)


def test_pairs_are_checked_with_no_call_to_the_writer(mill, server):
    server.requests.clear()
    sound, wrong = mill.check([(HARD.format(100), EASY.format(n)) for n in (100, 900)], "B1")
    assert (sound.status, sound.risk < wrong.risk, wrong.rejected_text) == (
        "on_target",
        True,
        EASY.format(900),
    )
    assert server.requests == []
    table = pa.table({"text": [SIMPLE], "output": [SIMPLE], "tag": [1]})
    found = levelmill.check(table, "B1", simplified_column="output", model="/no/such/model")
    assert found.select(["status", "tag"]).to_pylist() == [{"status": "already_simple", "tag": 1}]
    with pytest.raises(TypeError, match="pairs"):
        mill.check((SIMPLE, SIMPLE), "B1")


def test_an_outage_raises_and_the_mill_works_afterwards(mill, server, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(levelmill.Outage):
        patch.setattr(server, "reply", lambda body: HttpError(503))
        mill.simplify(HARD.format(100), "B1")
    assert mill.simplify(HARD.format(100), "B1")[0].status == "on_target"


def test_wrong_calls(mill, options):
    with pytest.raises(levelmill.UsageError, match="target"):
        mill.simplify([SIMPLE])
    with pytest.raises(levelmill.UsageError, match="'body'"):
        mill.simplify(pa.table({"body": [SIMPLE]}), "B1")
    with pytest.raises(TypeError, match="Arrow table"):
        mill.simplify({"text": [SIMPLE]}, "B1")
    with pytest.raises(TypeError, match="'modle' is not an option"):
        levelmill.Mill(modle="x")
    with pytest.raises(levelmill.UsageError, match="Cannot load the model"):
        levelmill.simplify([SIMPLE], "B1", preset="cpu", model="/no/such/model")


async def test_files_to_a_run_inside_an_event_loop(options, tmp_path):
    (tmp_path / "in.jsonl").write_text(corpus(1) + '{"text": "", "tag": 5}')
    levelmill.simplify_files(tmp_path / "in.jsonl", tmp_path / "run", "B1", **options)
    results = levelmill.open_run(tmp_path / "run")
    assert results.status()["finished"]
    assert results.table()["tag"].to_pylist() == [None, 5]
    assert results.table("on_target")["simplified"].to_pylist() == [EASY.format(100)]
    assert results.export(tmp_path / "out.csv", status="skipped") == 1
    assert (tmp_path / "run/report.html").exists()


def test_text_is_printed_and_its_status_goes_to_standard_error(flags, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(["simplify", "--text", HARD.format(100), *flags]) == 0
    printed = capsys.readouterr()
    assert (printed.out, "B1: on_target" in printed.err) == (EASY.format(100) + "\n", True)
    assert not list(tmp_path.iterdir())


def test_standard_input_is_one_document(flags, capsys, monkeypatch):
    document = "# The café’s day\r\n\r\n{}\r\n\r\n- {}\r\n"
    given = document.format(HARD.format(100), SIMPLE).encode("cp1252")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
    assert run(["simplify", *flags]) == 0
    assert capsys.readouterr().out == document.format(EASY.format(100), SIMPLE).replace("\r", "")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [(["a.txt"], "-o"), (["a.txt", "--text", "Hi."], "not both"), (["--text", "Hi.", "-o", "run"], "INPUT")],
)
def test_a_wrong_mix_of_input_and_output(flags, capsys, arguments, named):
    assert (run(["simplify", *arguments, *flags]), named in capsys.readouterr().err) == (2, True)


def test_estimate_runs_only_its_sample(flags, server, capsys, tmp_path):
    (tmp_path / "in.jsonl").write_text(corpus(500))
    server.requests.clear()
    assert run(["estimate", str(tmp_path), "--sample", "10", "--token-price", "0,2", "--json", *flags]) == 0
    found, tokens = json.loads(capsys.readouterr().out), 500 * len(EASY.split())
    assert (found["rows"], len(server.requests), found["usable_items"]["value"]) == (500, 10, 500)
    assert found["completion_tokens"]["value"] == pytest.approx(tokens)
    assert found["cost"]["value"] == pytest.approx(tokens * 2e-6)
