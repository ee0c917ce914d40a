"""Runs of format 1 keep opening.

levelmill 0.1.0 wrote everything in support/version1.tar.gz, with its real scorers and a scripted writer: a
finished run that was retried and its two exports, a run stopped by --max-tokens, and a run of `pairs`.
"""

import json
import tarfile
from pathlib import Path

import levelmill
import openpyxl
import pytest
from levelmill.jobs.cli import run as cli

ADDED = dict.fromkeys(("risk", "doubt", "rejected_text"))
SIMPLIFY = ["simplify", "in.jsonl", "--target", "B1", "--preset", "cpu", "--method", "prompt"]


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parents[1] / "support" / "version1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def json_lines(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.mark.parametrize(("by", "then"), [("document", "finished.jsonl"), ("part", "parts.jsonl")])
def test_an_export_holds_all_that_it_did_and_no_risk(by, then):
    expected = [row | ADDED | {"input_risk": row["risk"]} for row in json_lines(then)]
    for row in (row for row in expected if row.get("parts")):
        row["parts"] = [part | ADDED for part in row["parts"]]
    assert cli(["export", "finished", "-o", "now.jsonl", "--by", by]) == 0
    assert json_lines("now.jsonl") == expected == levelmill.open_run("finished").table(by=by).to_pylist()


@pytest.mark.parametrize(("run", "rows"), [("finished", 7), ("unfinished", 2), ("pairs", 3)])
def test_every_command_reads_it(run, rows, capsys):
    assert cli(["status", run, "--json"]) == 0
    status = json.loads(capsys.readouterr().out)
    assert (status["rows"], status["finished"]) == (rows, run != "unfinished")
    opened = levelmill.open_run(run)
    assert [opened.export(f"out.{ending}") for ending in ("parquet", "csv", "xlsx", "txt")] == [rows] * 4
    assert opened.export("review.csv", review=True) >= rows
    assert set(opened.table()["risk"].to_pylist()) == {None}
    assert "Most in doubt" not in Path(opened.report()).read_text()
    assert cli(["evaluate", run, "--metrics", "compression", "--json"]) == 0


def test_its_review_puts_the_least_faithful_first():
    assert cli(["export", "finished", "-o", "review.xlsx", "--review"]) == 0
    columns = {
        name: values
        for name, *values in zip(*openpyxl.load_workbook("review.xlsx").active.values, strict=True)
    }
    assert columns["status"][:4] == ["on_target"] * 3 + ["failed"]
    assert columns["meaning"][:3] == sorted(columns["meaning"][:3])


def test_its_pairs_become_a_data_set():
    assert levelmill.open_run("pairs").export("dataset") == 3


@pytest.mark.parametrize("run", ["finished", "pairs"])
def test_it_cannot_be_chosen_by_risk(run, capsys):
    assert cli(["export", run, "-o", "out.csv", "--max-risk", "0.5"]) == 2
    assert "levelmill check" in capsys.readouterr().err
    assert not Path("out.csv").exists()


@pytest.mark.parametrize(
    ("run", "command"),
    [
        ("unfinished", SIMPLIFY),
        ("finished", [*SIMPLIFY, "--retry-failed"]),
        ("finished", [*SIMPLIFY, "kazakh.jsonl"]),
        ("pairs", ["pairs", "kazakh.jsonl", "--mine-only"]),
    ],
)
def test_going_on_with_it_is_refused_and_changes_nothing(run, command, capsys):
    before = contents(run)
    assert cli([*command, "-o", run]) == 2
    assert "use a new -o" in (said := capsys.readouterr().err) and "format 1" in said
    assert contents(run) == before
