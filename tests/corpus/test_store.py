import json
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from levelmill.corpus import leftovers
from levelmill.corpus.store import AlreadyCommitted, Run
from levelmill.corpus.tally import tally_run
from levelmill.jobs.export import export
from levelmill.rules.errors import Outage, UsageError
from support.runs import complete, echoed, plan_run, write_rows

IDS = [f"{number:03d}" for number in range(7)]


@pytest.fixture
def corpus(tmp_path):
    write_rows(tmp_path / "in/m.jsonl", [{"id": name, "text": f"Row {name}."} for name in IDS])
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(autouse=True)
def short_wait(monkeypatch):
    monkeypatch.setattr(leftovers, "_QUIET_SECONDS", 0.3)


def ids(run):
    return [name for table in run.tables(["id"]) for name in table["id"].to_pylist()]


@pytest.mark.parametrize("on_s3", [False, True])
def test_a_run_from_start_to_finish(request, corpus, out, on_s3):
    url = f"{request.getfixturevalue('bucket')}/run" if on_s3 else out
    run, plan = plan_run(url, corpus, shard_rows=3)
    assert (plan.rows, [shard.rows for shard in plan.shards]) == (7, [3, 3, 1])
    worker, shard = pickle.loads(pickle.dumps((run, plan.shards[1])))
    assert worker.commit(shard, echoed(worker.records(shard)))
    assert not worker.commit(shard, echoed([]))
    with pytest.raises(Outage, match="2 shards"):
        run.finish({})

    run, resumed = plan_run(url, corpus, shard_rows=100)
    assert resumed.shards == plan.shards
    assert run.pending() == [plan.shards[0], plan.shards[2]]
    assert ids(complete(run)) == IDS
    assert run.finished()
    assert not list(run.place.list("staged"))
    assert [(file.name, file.rows) for file in run.manifest().inputs] == [("m.jsonl", 7)]
    with pytest.raises(AlreadyCommitted):
        worker.records(shard)


def test_shards_are_bounded_by_text_and_span_files(tmp_path, out):
    for number, size in enumerate([10, 10, 10, 500, 60, 60]):
        write_rows(tmp_path / f"in/{number}.jsonl", [{"text": "x" * size}])
    _, plan = plan_run(out, tmp_path / "in", shard_rows=50, shard_chars=100)
    assert [shard.rows for shard in plan.shards] == [3, 1, 1, 1]


def test_a_resume_names_every_change(out):
    run = Run(str(out))
    run.begin("simplify", {"workers": 1}, {"target": "B1", "engine": {"model": "a"}, "guards": ("x",)})
    run.begin("simplify", {"workers": 9}, {"target": "B1", "engine": {"model": "a"}, "guards": ("x",)})
    with pytest.raises(
        UsageError, match=r'target was "B1" and is now "A2", engine\.model was "a" and is now "b"'
    ):
        run.begin("simplify", {}, {"target": "A2", "engine": {"model": "b"}, "guards": ("x",)})
    run.record_models({"a": "111"})
    with pytest.raises(UsageError, match='revision of a was "111" and is now "222"'):
        run.record_models({"a": "222"})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.txt", "mine", "holds files but is not a levelmill run"),
        ("manifest.json", '{"name": "an app"}', "not a levelmill run"),
        ("manifest.json", '{"format_version": 3}', "newer levelmill"),
    ],
)
def test_a_foreign_folder_is_left_alone(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    run = Run(str(tmp_path))
    with pytest.raises(UsageError, match=message):
        run.begin("simplify", {}, {})
    run.abandon()
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]


def test_new_files_add_shards_and_altered_ones_are_refused(corpus, out):
    complete(plan_run(out, corpus)[0])
    assert plan_run(out, corpus)[0].finished()
    added = write_rows(corpus / "a.jsonl", [{"id": "new", "text": "More."}])
    run, _ = plan_run(out, corpus)
    assert (run.finished(), run.summary(), len(run.pending())) == (False, None, 1)
    assert ids(complete(run)) == [*IDS, "new"]
    write_rows(added, [{"id": "new", "text": "Else."}])
    with pytest.raises(UsageError, match=r"a\.jsonl: changed"):
        plan_run(out, corpus)
    added.unlink()
    with pytest.raises(UsageError, match=r"a\.jsonl: in this run but no longer"):
        plan_run(out, corpus)
    assert run.finished()


def test_naming_a_second_folder_does_not_redo_the_first(corpus, out, tmp_path):
    complete(plan_run(out, corpus)[0])
    other = write_rows(tmp_path / "other/m.jsonl", [{"id": "new", "text": "More."}])
    for _ in range(2):
        assert ids(complete(plan_run(out, corpus, other)[0])) == [*IDS, "new"]


def test_a_new_file_may_come_under_the_name_of_an_old_one(out, tmp_path):
    old, new = (
        write_rows(tmp_path / name / "x.jsonl", [{"id": name, "text": "Hi."}]) for name in ("a/23", "a")
    )
    complete(plan_run(out, old)[0])
    for inputs in ([old, new], [tmp_path / "a"]):
        run, plan = plan_run(out, *inputs)
        assert (ids(complete(run)), list(plan.files)) == (["a/23", "a"], ["x.jsonl", "a/x.jsonl"])


@pytest.mark.parametrize("name", ["done.jsonl", "done.csv", "done.xlsx", "done.parquet"])
def test_an_exported_table_in_the_input_folder_is_left_out(corpus, out, tmp_path, name):
    export(complete(plan_run(out, corpus)[0]).url, str(corpus / name))
    assert plan_run(out, corpus)[1].rows == plan_run(tmp_path / "second", corpus)[1].rows == 7
    assert plan_run(tmp_path / "named", corpus / name)[1].rows == 7


def test_a_run_in_the_input_folder_is_left_out_with_its_exports(tmp_path, out):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.txt").write_text("One.")
    write_rows(folder / "theirs/manifest.json", [{"text": "Two."}])
    run = complete(plan_run(folder / "run", folder / "a.txt")[0])
    for name in ("simple/", "simple.txt"):
        export(run.url, f"{folder}/{name}")
    for url in (run.url, out):
        assert list(plan_run(url, folder)[1].files) == ["a.txt", "theirs/manifest.json"]
    assert plan_run(tmp_path / "again", f"{folder}/*/data/*.parquet")[1].rows == 1


def test_the_limit_spans_files_and_can_be_raised(corpus, out):
    write_rows(corpus / "z.jsonl", [{"id": name, "text": "More."} for name in "yz"])
    for limit in (3, 3, 7, 8, None):
        assert ids(complete(plan_run(out, corpus, limit=limit)[0])) == [*IDS, "y", "z"][:limit]
    with pytest.raises(UsageError, match="already holds 9 rows"):
        plan_run(out, corpus, limit=2)


def test_bad_input_leaves_nothing_in_the_way(corpus, out):
    write_rows(corpus / "z.jsonl", [{"body": "More."}])
    with pytest.raises(UsageError, match="'body'"):
        plan_run(out, corpus)
    assert not out.exists()
    write_rows(corpus / "z.jsonl", [{"text": "More."}])
    assert plan_run(out, corpus)[1].rows == 8


def test_the_row_unit_is_printed_and_recorded(tmp_path, out):
    (tmp_path / "a.txt").write_text("One.\nTwo.\n")
    _, plan = plan_run(out, tmp_path / "a.txt")
    assert plan.notes == ["a.txt: each line is a row (--rows changes this)"]
    assert json.loads((out / "manifest.json").read_text())["inputs"][0]["row_unit"] == "line"
    assert plan.rows_without_target == 2


def test_a_deleted_result_is_done_again(corpus, out):
    run = complete(plan_run(out, corpus, limit=3)[0])
    complete(plan_run(out, corpus)[0])
    lost = run.shards()[2]
    (out / lost.data_file).unlink()
    run, _ = plan_run(out, corpus, shard_rows=5)
    assert (run.pending(), run.finished()) == ([lost], False)
    assert ids(complete(run)) == IDS


def test_only_the_newest_generation_counts(corpus, out):
    run, plan = plan_run(out, corpus, shard_rows=10)
    records = run.records(plan.shards[0])
    run.commit(plan.shards[0], echoed([replace(record, id="old") for record in records]))
    run.commit(replace(plan.shards[0], generation=1), echoed(records))
    assert ids(run) == IDS
    run.finish({})
    assert pq.read_table(out / "data")["id"].to_pylist() == IDS


def test_drivers_started_together_give_one_result_per_row(corpus, tmp_path):
    def drive(url, shard_rows):
        run, _ = plan_run(url, corpus, shard_rows=shard_rows)
        for shard in run.pending():
            with suppress(AlreadyCommitted):
                run.commit(shard, echoed(run.records(shard)))
        run.finish({})

    for trial in range(10):
        out = tmp_path / f"out{trial}"
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(drive, [out] * 3, [1, 3, 100]))
        assert pq.read_table(out / "data")["id"].to_pylist() == IDS
        assert (out / "_SUCCESS").exists()


KILL_AT_EACH_WRITE = """
import itertools, os, signal, sys
from support.runs import complete, plan_run

corpus, root = sys.argv[1:]
for moment in itertools.count():
    if not os.fork():
        writes = itertools.count()
        def hook(event, _):
            if event in ("os.link", "os.rename", "os.remove", "os.rmdir") and next(writes) == moment:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(hook)
        complete(plan_run(f"{root}/{moment}", corpus, shard_rows=4)[0])
        os._exit(0)
    if (status := os.waitstatus_to_exitcode(os.wait()[1])) != -signal.SIGKILL:
        sys.exit(status)
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs fork and SIGKILL")
def test_a_kill_at_any_write_loses_and_redoes_nothing(corpus, out, monkeypatch):
    monkeypatch.setattr(leftovers, "_QUIET_SECONDS", 0)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    subprocess.run([sys.executable, "-c", KILL_AT_EACH_WRITE, corpus, out], check=True, env=environment)
    killed = list(out.iterdir())
    assert len(killed) > 15
    for folder in killed:
        committed = {path: path.stat().st_ino for path in folder.glob("data/*.parquet")}
        if (folder / "data").exists():
            assert pq.ParquetDataset(folder / "data").files == sorted(map(str, committed))
        run, plan = plan_run(folder, corpus, shard_rows=3)
        assert not list(folder.rglob(".levelmill-*"))
        assert all(entry.name.startswith(plan.steps[0].staging) for entry in run.place.list("staged"))
        complete(run)
        assert pq.read_table(folder / "data")["id"].to_pylist() == IDS
        assert all(path.stat().st_ino == inode for path, inode in committed.items())


def test_staging_that_another_command_is_writing_is_spared(out, monkeypatch):
    place = Run(str(out)).place
    place.replace("staged/000000-other/00000000.parquet", b"")
    monkeypatch.setattr(
        leftovers.time, "sleep", lambda _: place.replace("staged/000000-other/00000001.parquet", b"")
    )
    leftovers.drop_leftovers(place)
    assert len(list(place.list())) == 2


def test_the_tally_adds_up_over_shards(corpus, out):
    write_rows(corpus / "z.jsonl", [{"text": ""}, {"text": 5}])
    counts = tally_run(complete(plan_run(out, corpus)[0])).as_dict()
    assert (counts["rows"], counts["statuses"]["on_target"], counts["completion_tokens"]) == (9, 7, 21)
    assert counts["reasons"] == {"empty_text": 1, "not_text": 1}
    assert counts["delivered_by_round"] == {"1": 7}
