import json

import pytest
from levelmill.jobs.cli import run
from levelmill.kazakh.prompt import kazakh_messages
from support.endpoint import HttpError, completion
from support.runs import write_rows

ROWS = [{"id": f"00{n}", "original": f"Сөйлем {n}", "reference": f"Жауап {n}"} for n in range(4)]


@pytest.fixture
def predict(tmp_path, endpoint, monkeypatch):
    monkeypatch.setenv("LEVELMILL_CACHE", str(tmp_path / "cache"))

    def call(rows, *flags):
        output = tmp_path / "out.jsonl"
        test_file = write_rows(tmp_path / "test.jsonl", rows)
        arguments = [test_file, "--preset", "cpu", "--endpoint", endpoint.url, "-o", output, *flags]
        status = run(["predict", *map(str, arguments)])
        return status, list(map(json.loads, output.read_text().splitlines())) if output.exists() else None

    return call


def asked(body):
    return body["messages"][-1]["content"]


def test_every_row_is_kept_with_its_reference_and_its_reply_as_written(predict, endpoint, capsys):
    replies = [" Sure! Жауап\n", completion("Жау", "length"), HttpError(400, message="context length"), "3"]
    endpoint.reply = lambda body: replies[int(asked(body)[-1])]
    status, rows = predict([*ROWS, {"id": "x", "original": " "}], "--instructions", "en")
    assert status == 0
    assert [(row["simplified"], row["reason"]) for row in rows] == [
        ("Sure! Жауап", None),
        ("Жау", "cut_off"),
        (None, "too_long"),
        ("3", None),
        (None, "empty_text"),
    ]
    assert [{name: row[name] for name in ROWS[0]} for row in rows[:4]] == ROWS
    assert sorted(set(map(asked, endpoint.requests))) == [
        kazakh_messages(row["original"], "en")[0].content for row in ROWS
    ]
    assert capsys.readouterr().out.count("1 of them") == 3


def test_the_answer_in_a_chat_is_a_reference_and_is_never_sent(predict, endpoint):
    turns = [{"role": "user", "content": "Сұрақ"}, {"role": "assistant", "content": "Жауап"}]
    [row] = predict([{"messages": turns}])[1]
    assert endpoint.requests[0]["messages"] == turns[:1]
    assert (row["original"], row["reference"]) == ("Сұрақ", "Жауап")


def test_english_rows_are_asked_for_their_own_level_or_the_flags(predict, endpoint):
    rows = [{"text": "One.", "target_cefr": "a2", "references": ["1", "I"]}, {"text": "Two."}]
    assert predict(rows) == (2, None)
    written = predict(rows, "--target", "B2")[1]
    assert [(row["target_cefr"], row["references"]) for row in written] == [("A2", ["1", "I"]), ("B2", [])]
    systems = {asked(body): body["messages"][0]["content"] for body in endpoint.requests}
    assert "A2" in systems["One."] and "B2" in systems["Two."]


def test_replies_already_paid_for_are_not_asked_for_again(tmp_path, predict, endpoint):
    (config := tmp_path / "one.yaml").write_text("cluster: {items: 1}")
    endpoint.reply = lambda body: HttpError(401) if asked(body).endswith("2") else "first"
    assert predict(ROWS, "--config", config) == (2, None)
    endpoint.reply = lambda body: "second"
    assert [row["simplified"] for row in predict(ROWS)[1]] == ["first", "first", "second", "second"]
    assert [row["simplified"] for row in predict(ROWS)[1]] == ["second"] * 4


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-o", "out.jsonl"], "--model or --endpoint"),
        (["-o", "out.txt", "--model", "m"], "end its name in"),
        (["-o", "./test.jsonl", "--model", "m"], "would overwrite the test file"),
        (["-o", "out.jsonl", "--model", "./nowhere", "--preset", "cpu"], "no such folder"),
    ],
)
def test_a_faulty_call_is_refused(tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    write_rows(tmp_path / "test.jsonl", ROWS)
    assert run(["predict", "test.jsonl", *flags]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["test.jsonl"]
