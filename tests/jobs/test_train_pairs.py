import pytest
from levelmill.jobs.prompting import Prompting
from levelmill.jobs.train.pairs import read_pairs
from levelmill.kazakh.prompt import kazakh_messages
from levelmill.methods.prompts import render_prompt
from levelmill.models.engines.interface import Message
from levelmill.rules.errors import UsageError
from support.runs import complete, plan_run, write_rows


def every_pair(url, target=None, instructions=None, say=print):
    pairs = read_pairs(str(url), None, Prompting.of(target, instructions), say)
    return sorted([*pairs.training, *pairs.held_out], key=repr)


def chat(source, answer):
    turns = [{"role": "user", "content": f"Жеңілдет: {source}"}, {"role": "assistant", "content": answer}]
    return {"messages": turns, "original": source, "reference": answer}


def test_an_exports_splits_are_kept_apart_and_its_test_split_unread(tmp_path):
    write_rows(tmp_path / "train.jsonl", [chat("Бір", "1"), chat("Екі", "2")])
    write_rows(tmp_path / "validation.jsonl", [chat("екі ", "2")])
    write_rows(tmp_path / "test.jsonl", [chat("Үш", "3")])
    pairs = read_pairs(str(tmp_path), None, Prompting(), print)
    assert [pair.prompt for pair in pairs.training] == [(Message("user", "Жеңілдет: Бір"),)]
    assert [pair.answer for pair in pairs.held_out] == ["2"]
    assert every_pair(tmp_path, instructions="en")[0].prompt == kazakh_messages("Бір", "en")


def test_all_of_a_sources_references_fall_on_one_side(tmp_path):
    rows = [{"original": f"Сөйлем {n}", "references": ["Бір", "Екі"]} for n in range(30)]
    pairs = read_pairs(str(write_rows(tmp_path / "pairs.jsonl", rows)), None, Prompting(), print)
    assert (len(pairs.training), len(pairs.held_out)) == (54, 6)
    assert not {pair.original for pair in pairs.training} & {pair.original for pair in pairs.held_out}
    assert pairs.training[0].prompt == kazakh_messages(pairs.training[0].original, "kk")


def test_a_run_teaches_its_rewrites_under_the_default_methods_prompt(tmp_path):
    rows = [{"text": "One.", "reference": "Not this."}, {"text": "Two."}, {"text": None}]
    run = complete(plan_run(tmp_path / "run", write_rows(tmp_path / "in.jsonl", rows))[0])
    said = []
    first, second = every_pair(run.url, say=said.append)
    system = Message("system", render_prompt({}, "tuned-system", {"target": "B1"}))
    assert (first.prompt, first.answer, second.answer) == ((system, Message("user", "One.")), "One.", "Two.")
    assert "Left out 1 rows" in said[0]


def test_only_what_reached_its_target_is_learnt(tmp_path):
    parts = [
        {"start": 0, "end": 4, "output_start": 0, "output_end": 2, "status": "nearest"},
        {"start": 5, "end": 9, "output_start": 3, "output_end": 5, "status": "on_target"},
    ]
    rows = [
        {"original": "One. Two.", "simplified": "1. 2.", "status": "partial", "parts": parts},
        {"original": "Three.", "simplified": "3.", "status": "on_target"},
        {"original": "Four.", "simplified": "4.", "status": "nearest"},
        {"original": "Five.", "simplified": "Five.", "status": "already_simple"},
    ]
    pairs = every_pair(write_rows(tmp_path / "exported.jsonl", rows), "A2")
    assert [(pair.original, pair.answer) for pair in pairs] == [("Three.", "3."), ("Two.", "2.")]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"original": "One.", "simplified": "1."}], "give --target"),
        ([{"original": "Бір"}], "no pair to learn from"),
        ([{"original": "Бір", "reference": "1"}], "give more pairs"),
        ([{"messages": [{"role": "robot", "content": "x"}]}], "needs a role"),
        ([{"messages": [{"role": "assistant", "content": "x"}]}], "must end with"),
        ([{"source": "Бір"}], "its columns are: 'source'"),
    ],
)
def test_unusable_pairs_are_refused(tmp_path, rows, message):
    with pytest.raises(UsageError, match=message):
        every_pair(write_rows(tmp_path / "pairs.jsonl", rows))
