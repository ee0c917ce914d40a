import json

import pytest
from levelmill.jobs import level as driver
from levelmill.jobs.cli import run
from levelmill.models.cefr import load_classifier
from levelmill.models.settings import ClassifierSettings
from support.cli import EASY, HARD

FRENCH = "La ville a finalement autorisé la construction de nouvelles maisons près de la rivière."


def saved(path, rows):
    path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows))
    return path


def level(*arguments):
    return run(["level", *map(str, arguments), "--preset", "cpu"])


def levelled(tmp_path, rows, *flags):
    assert level(saved(tmp_path / "in.jsonl", rows), "-o", tmp_path / "out.jsonl", *flags) == 0
    return [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]


def test_every_row_gets_a_level_or_a_reason_in_order(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(driver, "_BATCH_ROWS", 2)
    texts = [HARD.format(5), "", 7, FRENCH, "12 34", EASY.format(5)]
    rows = levelled(tmp_path, [*({"id": "007", "text": text} for text in texts), "{broken"])
    reasons = [None, "empty_text", "not_text", "not_english", "no_prose", None, "broken_row"]
    assert [row["reason"] for row in rows] == reasons
    assert [row["source_row"] for row in rows] == list(range(1, 8))
    hard, easy = load_classifier(ClassifierSettings()).rate([texts[0], texts[5]])
    assert (rows[0]["id"], rows[0]["cefr"], rows[5]["cefr"]) == ("007", hard.level.name, easy.level.name)
    assert rows[0]["cefr_score"] == round(hard.score, 3) > rows[5]["cefr_score"]
    assert "anticipated" in rows[0]["hard_words"]
    assert rows[5]["hard_words"] == []
    assert {(row["cefr"], row["cefr_score"], row["hard_words"]) for row in rows[1:5]} == {(None,) * 3}
    printed = capsys.readouterr().out
    assert f"{hard.level.name}          1   50%  ####" in printed
    assert "not_english: 1" in printed


def test_hard_words_follow_the_target_and_the_word_list(tmp_path):
    (tmp_path / "words.csv").write_text("cat,A2\ndog,C1\n")
    text = "The cat and the dog met Zbigniew on the twenty-fifth."
    rows = [{"text": text}, {"text": text, "target_cefr": "A1", "max_rounds": "many"}]
    rows = levelled(tmp_path, rows, "--word-list", tmp_path / "words.csv", "--target", "B2")
    assert [row["hard_words"] for row in rows] == [["dog"], ["cat", "dog"]]


def test_a_document_is_rated_on_its_english_prose(tmp_path):
    prose = f"{EASY.format(5)}\n\n{EASY.format(6)}"
    plain, marked = levelled(
        tmp_path, [{"text": prose}, {"text": f"```\nmalloc(x)\n```\n\n{prose}\n\n{FRENCH}"}]
    )
    assert (marked["cefr_score"], marked["hard_words"]) == (plain["cefr_score"], [])


def test_the_limit_counts_over_all_files_and_the_row_unit_is_said(tmp_path, capsys):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("The cat sleeps.\nThe dog runs.\n")
    assert level(tmp_path / "*.txt", "-o", tmp_path / "out.jsonl", "--limit", 3) == 0
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    assert [json.loads(line)["id"] for line in lines] == ["a.txt:1", "a.txt:2", "b.txt:1"]
    assert "a.txt: read as with --rows line" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("output", "flags", "message"),
    [
        ("in.jsonl", [], "is one of the inputs"),
        ("out.csv", [], "end the name"),
        ("out.jsonl", ["--target", "A2,B1"], "give one level"),
        ("out.jsonl", ["--text-column", "body"], "no text column"),
        ("out.jsonl", ["--classifier", "./missing"], "no such folder"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, capsys, output, flags, message):
    source = saved(tmp_path / "in.jsonl", [{"text": "A cat."}])
    assert level(source, "-o", tmp_path / output, *flags) == 2
    assert message in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ['{"text": "A cat."}\n']


def test_an_interrupt_keeps_the_old_output_and_promises_no_resume(tmp_path, capsys, monkeypatch):
    def interrupted(coroutine):
        coroutine.close()
        raise KeyboardInterrupt

    monkeypatch.setattr(driver, "run_to_end", interrupted)
    old = saved(tmp_path / "out.jsonl", ["old"])
    assert level(saved(tmp_path / "in.jsonl", [{"text": "A cat."}]), "-o", old) == 1
    assert old.read_text() == "old\n"
    assert "was not written" in capsys.readouterr().err


def test_from_a_bucket_to_a_bucket(bucket, s3_client):
    name = bucket.removeprefix("s3://")
    s3_client.put_object(Bucket=name, Key="in/rows.csv", Body=b"id,text\n007,The cat sleeps.\n")
    assert level(f"{bucket}/in/", "-o", f"{bucket}/levels.jsonl") == 0
    row = json.loads(s3_client.get_object(Bucket=name, Key="levels.jsonl")["Body"].read())
    assert (row["id"], row["cefr"]) == ("007", "A1")
    assert s3_client.list_objects_v2(Bucket=name)["KeyCount"] == 2


def test_words_of_every_length_are_graded(tmp_path):
    rows = levelled(tmp_path, [{"text": f"We saw the {'z' * n} in the garden."} for n in range(20, 30)])
    assert [len(row["hard_words"]) for row in rows] == [1] * 10
