import csv
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from levelmill.corpus.places import open_place
from levelmill.corpus.store import Run
from levelmill.jobs.export import Choice, Exported, export
from levelmill.jobs.report import write_report
from levelmill.jobs.status import run_status
from levelmill.rules.errors import UsageError
from support.runs import complete, echoed, plan_run, write_rows

ROWS = [
    {"id": "007", "text": "=1+1", "status": "draft", "mixed": 1, "late": None},
    {"id": "b", "text": "<r>It’s\nhere.</r>", "input_status": "theirs", "mixed": "one"},
    {"id": "c", "text": 5, "late": 2.5, "mixed": {"a": [1]}, "@cell": "-5"},
]


@pytest.fixture
def make_run(tmp_path):
    def make_run(rows):
        return complete(plan_run(tmp_path / "run", write_rows(tmp_path / "in.jsonl", rows))[0]).url

    return make_run


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_json_lines_have_one_set_of_columns_and_overwrite_none(make_run, tmp_path):
    assert export(make_run(ROWS), f"{tmp_path}/out.jsonl") == Exported(3, unfinished=False)
    rows = json_lines(tmp_path / "out.jsonl")
    assert len({tuple(row) for row in rows}) == 1
    names = ("id", "status", "input_input_status", "input_status", "late", "mixed")
    assert [[row[name] for name in names] for row in rows] == [
        ["007", "on_target", "draft", None, None, 1],
        ["b", "on_target", None, "theirs", None, "one"],
        ["c", "skipped", None, None, 2.5, {"a": [1]}],
    ]


def test_parquet_keeps_types(make_run, tmp_path):
    export(make_run(ROWS), f"{tmp_path}/out.parquet")
    table = pq.read_table(tmp_path / "out.parquet")
    assert table["late"].to_pylist() == [None, None, 2.5]
    assert table["mixed"].to_pylist() == ["1", '"one"', '{"a": [1]}']


def test_text_is_never_a_formula(make_run, tmp_path):
    run = make_run(ROWS)
    export(run, f"{tmp_path}/out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["simplified"] for row in rows] == ["'=1+1", ROWS[1]["text"], ""]
    assert rows[2]["'@cell"] == "-5"

    export(run, f"{tmp_path}/out.xlsx")
    columns = {
        column[0].value: column[1:3]
        for column in openpyxl.load_workbook(tmp_path / "out.xlsx").active.columns
    }
    assert [(cell.value, cell.data_type) for cell in columns["simplified"]] == [
        ("=1+1", "s"),
        (ROWS[1]["text"], "s"),
    ]
    assert columns["id"][0].value == "007"


def test_text_too_long_for_a_cell_is_refused_and_the_old_file_stays(make_run, tmp_path):
    run = make_run([{"id": "book", "text": "word " * 7000}])
    (tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(UsageError, match="'book' is longer than the 32,767"):
        export(run, f"{tmp_path}/out.xlsx")
    assert (tmp_path / "out.xlsx").read_text() == "old"
    assert not list(tmp_path.glob(".*"))


def test_a_filter_and_s3(make_run, bucket):
    run = make_run(ROWS)
    assert export(run, f"{bucket}/out.txt", Choice.of("on_target")).rows == 2
    assert open_place(bucket).read("out.txt").decode() == f"=1+1\n\n{ROWS[1]['text']}\n"
    assert export(run, f"{bucket}/none.parquet", Choice.of("failed")).rows == 0
    assert pq.read_table(open_place(bucket).open("none.parquet"), use_threads=False).num_rows == 0


def test_a_tsar_submission_falls_back_to_the_source(make_run, tmp_path):
    assert export(make_run(ROWS), f"{tmp_path}/out.jsonl", tsar=True) == Exported(3, False, fallbacks=1)
    assert json_lines(tmp_path / "out.jsonl") == [
        {"text_id": row["id"], "simplified": str(row["text"])} for row in ROWS
    ]


def test_a_tsar_submission_refuses_repeated_ids(make_run, tmp_path):
    with pytest.raises(UsageError, match='"007" is repeated'):
        export(make_run([ROWS[0]] * 3), f"{tmp_path}/out.jsonl", tsar=True)


@pytest.mark.parametrize("name", ["out.jsonl.gz", "out.JSONL.zst", "out.csv.bz2"])
def test_a_compressed_export_holds_the_same_bytes(make_run, tmp_path, name):
    run, plain = make_run(ROWS), tmp_path / name.rpartition(".")[0]
    assert export(run, str(tmp_path / name)) == export(run, str(plain))
    assert pa.input_stream(tmp_path / name).read() == plain.read_bytes() != (tmp_path / name).read_bytes()


def test_a_finished_run_that_has_lost_a_shard_is_refused(make_run, tmp_path):
    run = Run(make_run(ROWS))
    (tmp_path / "run/data/00000000.g00.parquet").unlink()
    for read in (lambda: export(run.url, f"{tmp_path}/out.jsonl"), lambda: write_report(run), run.tables):
        with pytest.raises(UsageError, match="results of 2 rows, starting with data/00000000"):
            read()
    assert (run_status(run)["finished"], run_status(run)["rows"]) == (False, 1)


def test_an_unfinished_run_says_so(tmp_path):
    run, plan = plan_run(tmp_path / "run", write_rows(tmp_path / "in.jsonl", ROWS))
    run.commit(plan.shards[1], echoed(run.records(plan.shards[1])))
    assert export(run.url, f"{tmp_path}/out.csv") == Exported(1, unfinished=True)


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("out.docx", r"\.jsonl \.csv"),
        ("out.xlsx.gz", "text formats"),
        ("run/data/all.parquet", "part of the run"),
    ],
)
def test_a_wrong_output_is_refused(make_run, tmp_path, output, message):
    with pytest.raises(UsageError, match=message):
        export(make_run(ROWS), f"{tmp_path}/{output}")
