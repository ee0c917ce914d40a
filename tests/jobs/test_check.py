"""The command, with the real scorers."""

import csv
import json

import levelmill
import pytest
from levelmill.jobs.cli import run as cli
from support.cli import EASY, HARD, results
from support.cli import levelmill as command
from support.runs import write_rows

SOURCE, SOUND, WRONG = HARD.format(100), EASY.format(100), EASY.format(900)
ROWS = [
    {"id": "missing", "original": SOURCE, "status": "expired"},
    {"id": "sound", "original": SOURCE, "simplified": f"Here is the simplified text:\n\n{SOUND}"},
    {"id": "wrong", "original": SOURCE, "simplified": WRONG},
    {"id": "blank", "original": SOURCE, "simplified": " "},
    {"id": "error", "original": SOURCE, "simplified": {"error": 429}},
    {"id": "own target", "original": SOURCE, "simplified": SOURCE, "target_cefr": "C2"},
    {"id": "no source", "original": None, "simplified": SOUND},
]


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows(tmp_path / "in.jsonl", ROWS)
    return ["check", "in.jsonl", "-o", "run", "--target", "B1", "--preset", "cpu", "--shard-size", "4"]


def test_a_run_of_check_is_an_ordinary_run(check, tmp_path, capsys):
    assert cli(check) == 0
    run = levelmill.open_run("run")
    rows = run.table().to_pylist()
    assert [(row["status"], row["reason"], row["simplified"], row["rejected_text"]) for row in rows] == [
        ("skipped", "empty_reply", None, None),
        ("on_target", None, SOUND, None),
        ("failed", "number_changed", None, WRONG),
        ("skipped", "empty_reply", None, " "),
        ("skipped", "not_a_rewrite", None, '{"error": 429}'),
        ("already_simple", None, SOURCE, None),
        ("skipped", "empty_text", None, SOUND),
    ]
    assert (rows[0]["input_status"], rows[0]["risk"], rows[2]["risk"], rows[5]["risk"]) == (
        "expired",
        None,
        1,
        0,
    )
    assert run.table(max_risk=0.5)["id"].to_pylist() == ["sound", "own target"]
    assert "was not delivered" in (tmp_path / "run/report.html").read_text()
    assert json.loads((tmp_path / "run/manifest.json").read_text())["settings"]["engine"] is None

    assert cli(["export", "run", "-o", "review.csv", "--review"]) == 0
    with (tmp_path / "review.csv").open(encoding="utf-8-sig") as stream:
        assert [(row["id"], row["rejected_text"]) for row in csv.DictReader(stream)][:2] == [
            ("sound", ""),
            ("wrong", WRONG),
        ]

    kept = (tmp_path / "run/data/00000000.g00.parquet").stat().st_ino
    (tmp_path / "run/data/00000001.g00.parquet").unlink()
    assert levelmill.check_files("in.jsonl", "run", "B1").table().to_pylist() == rows
    assert (tmp_path / "run/data/00000000.g00.parquet").stat().st_ino == kept
    assert cli([*check, "--accept", "exact"]) == 2
    assert "verdict.accept" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.csv", "original,output\nA.,B.\n", "--simplified-column one of: 'original', 'output'"),
        ("a.jsonl", '{"text": "A."}\n', "no column 'simplified'"),
        ("a.txt", "A.\n", "plain text"),
    ],
)
def test_input_with_no_rewrites_is_refused(check, tmp_path, capsys, name, content, advice):
    (tmp_path / name).write_text(content)
    assert cli(["check", name, *check[2:]]) == 2
    assert advice in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_on_ray_with_a_column_of_another_name(check, tmp_path):
    write_rows(tmp_path / "in.jsonl", [{"original": SOURCE, "Text": text} for text in [SOUND, WRONG] * 5])
    done = command(*check, "--simplified-column", "text", "--ray", "local")
    assert done.returncode == 0, done.stderr
    assert [row["status"] for row in results("run")] == ["on_target", "failed"] * 5
