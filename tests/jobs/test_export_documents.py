import json

import openpyxl
import pytest
from levelmill.jobs.concerns import concern_of
from levelmill.jobs.export import Choice, export
from levelmill.rules.errors import UsageError
from support.documents import EASY, GARBLED, SIMPLE, SOUND, document_run

GUIDE = "---\ntitle: Bikes\n---\n\n# Bikes\n\n{}\n\n- {}\n\n```\nride(45)\n```\n"
FILES = {
    "guide.md": GUIDE.format(SOUND, GARBLED),
    "more/notes.txt": f"The Committee and Its Bicycles\n\n{SOUND}\n\n{SIMPLE}\n\n{GARBLED}\n",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return document_run(tmp_path_factory.mktemp("documents"), FILES).url


def exported(run, path, *choice, **options):
    export(run, str(path), Choice.of(*choice, **options))
    return [json.loads(line) for line in path.read_text().splitlines()]


def written(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*.*")}


def test_by_part_each_pair_has_its_own_status(run, tmp_path):
    rows = exported(run, tmp_path / "parts.jsonl", by="part")
    assert [(row["part"], row["original"], row["simplified"], row["status"]) for row in rows[:2]] == [
        (1, SOUND, EASY, "on_target"),
        (2, GARBLED, None, "failed"),
    ]
    usable = exported(run, tmp_path / "parts.jsonl", "on_target,already_simple", by="part")
    assert [row["simplified"] for row in usable] == [EASY, EASY, SIMPLE]


@pytest.mark.parametrize(("share", "statuses"), [(0.5, ["partial"]), (0.51, [])])
def test_by_share(run, tmp_path, share, statuses):
    rows = exported(run, tmp_path / "rows.jsonl", min_share=share)
    assert [row["status"] for row in rows] == [*statuses, "on_target", "already_simple"]


def test_by_risk_a_document_is_as_risky_as_all_its_parts(tmp_path):
    run = document_run(tmp_path, {"a.md": f"{SOUND}\n\n{SOUND}\n\n{SIMPLE}\n\n{GARBLED}"}).url
    (row,) = exported(run, tmp_path / "rows.jsonl")
    assert (row["risk"], row["doubt"]) == (pytest.approx(1 - 0.8 * 0.8), EASY)
    assert [part["risk"] for part in row["parts"]] == [0.2, 0.2, 0, None]
    assert exported(run, tmp_path / "rows.jsonl", max_risk=0.2) == []
    for most, parts in ((0.2, [1, 2, 3]), (0, [3])):
        assert [
            part["part"] for part in exported(run, tmp_path / "a.jsonl", by="part", max_risk=most)
        ] == parts


def test_a_folder_comes_back_as_a_folder(run, tmp_path):
    done = export(run, str(tmp_path / "out"))
    assert written(tmp_path / "out") == {name: text.replace(SOUND, EASY) for name, text in FILES.items()}
    assert (done.files, done.fallbacks) == (2, 2)
    with pytest.raises(UsageError, match="holds files already"):
        export(run, str(tmp_path / "out"))


def test_each_of_several_levels_gets_a_subfolder(tmp_path):
    run = document_run(tmp_path, {"a.txt": f"{SOUND}\n{SIMPLE}\n{SOUND}"}, targets=("A2", "B1"))
    export(run.url, f"{tmp_path}/v1.0/")
    assert written(tmp_path / "v1.0") == dict.fromkeys(
        ["A2/a.txt", "B1/a.txt"], f"{EASY}\n{SIMPLE}\n{EASY}\n"
    )


def test_a_folder_never_has_gaps(run, tmp_path):
    for choice in (Choice.of("on_target"), Choice.of(max_risk=0)):
        with pytest.raises(UsageError, match=r"gaps in more/notes\.txt"):
            export(run, str(tmp_path / "out"), choice)
    with pytest.raises(UsageError, match="--limit"):
        export(document_run(tmp_path, FILES, limit=2).url, str(tmp_path / "out"))
    assert not (tmp_path / "out").exists()


def test_the_review_is_riskiest_first_and_cuts_no_text(tmp_path):
    endless = "the cat and the dog " * 2000 + "end"
    run = document_run(tmp_path, FILES | {"long.txt": endless})
    export(run.url, f"{tmp_path}/review.xlsx", review=True)
    names, *lines = openpyxl.load_workbook(tmp_path / "review.xlsx").active.values
    rows = [dict(zip(names, line, strict=True)) for line in lines]
    assert [row["status"] for row in rows] == [
        *["on_target"] * 2,
        *["failed"] * 2,
        *["skipped"] * 4,
        "already_simple",
    ]
    assert (rows[0]["risk"], rows[0]["doubt"]) == (0.2, EASY)
    assert (rows[2]["original"], rows[2]["reason"]) == (GARBLED, "number_changed")
    assert "".join(row["original"] for row in rows if row["source_file"] == "long.txt") == endless


def test_risk_orders_the_rewrites_and_a_changed_fact_those_that_have_none():
    source = "The bridge was completed in 1932 by engineers from Leeds and Bristol."
    sound = source.replace("completed", "built")
    risky, added, lost, plain = (
        concern_of({"status": "on_target", "original": source, "simplified": rewrite, "risk": risk})
        for rewrite, risk in (
            (sound, 0.3),
            (source.replace("1932", "1923"), None),
            ("Engineers from Leeds built the bridge in 1932.", None),
            (sound, None),
        )
    )
    assert risky.order < added.order < lost.order < plain.order
    assert (lost.changes.lost, added.changes.added) == (("Bristol",), ("1923",))


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"status": "kept"}, "on_target"),
        ({"max_risk": 10}, "--max-risk"),
        ({"min_share": 80}, "0 and 1"),
        ({"by": "x"}, "part"),
    ],
)
def test_a_wrong_choice_is_refused(run, tmp_path, choice, message):
    with pytest.raises(UsageError, match=message):
        exported(run, tmp_path / "out.jsonl", **choice)
