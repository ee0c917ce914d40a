import json
import subprocess
import sys
from pathlib import Path

import pytest
from levelmill.jobs.cli import run
from levelmill.jobs.evaluate import metrics as evaluate_metrics
from levelmill.jobs.export import export
from levelmill.models import settings as model_settings
from support.runs import complete, plan_run, write_rows
from support.tiny import tiny_bert

GOLD = [
    {
        "text_id": "01-a2",
        "original": "The committee eventually authorised the construction of a bridge.",
        "reference": "In the end, the committee allowed a new bridge.",
        "target_cefr": "a2",
    },
    {
        "text_id": "02-b1",
        "original": "Residents were subsequently evacuated from the area near the river.",
        "reference": "People were later moved out of the area near the river.",
        "target_cefr": "B1",
    },
]
PERFECT = [row | {"simplified": row["reference"]} for row in GOLD]
ANSWERS = [{"text_id": row["text_id"], "simplified": row["reference"]} for row in GOLD]


@pytest.fixture
def evaluate(tmp_path, capsys):
    """Lists of rows stand for files. Gives the exit status, standard output and standard error."""

    def call(*arguments):
        named = [
            write_rows(tmp_path / f"{place}.jsonl", each) if isinstance(each, list) else each
            for place, each in enumerate(arguments)
        ]
        capsys.readouterr()
        return run(["evaluate", *map(str, named)]), *capsys.readouterr()

    return call


@pytest.fixture
def scores(evaluate):
    def call(*arguments):
        status, printed, errors = evaluate(*arguments, "--json")
        assert status == 0, errors
        return json.loads(printed)

    return call


def test_asset_scores_equal_the_published_ones(public_data):
    script = Path(__file__).parents[2] / "scripts" / "check_asset.py"
    done = subprocess.run([sys.executable, script, public_data], capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("equal")) == (0, 4), done.stdout + done.stderr


def test_the_defaults_need_no_gated_model_and_take_no_official_name(scores):
    found = scores(PERFECT)
    assert list(found) == [
        *("builtin-rmse", "builtin-f1", "builtin-adjacent", "cosine-orig", "cosine-ref", "sari", "bleu"),
        *("rouge-1", "rouge-2", "rouge-l", "length-ratio", "compression"),
    ]
    for name in ("sari", "bleu", "rouge-l"):
        assert found[name]["score"] == pytest.approx(100)
        assert found[name]["copy_baseline"] < 60
    assert found["cosine-orig"]["copy_baseline"] == pytest.approx(1, abs=1e-4)
    assert sum(group["rows"] for group in found["sari"]["by_gap"].values()) == 2
    assert "all-MiniLM-L6-v2@" in found["cosine-ref"]["signature"]


def test_gold_is_joined_by_id_in_any_order(scores):
    assert scores(ANSWERS[::-1], "--gold", GOLD, "--metrics", "bleu")["bleu"]["score"] == pytest.approx(100)


def test_a_run_its_exports_and_its_submission_score_alike(tmp_path, scores):
    rows = [{"references": [row["reference"], "It is done."], **row} for row in GOLD]
    gold = write_rows(tmp_path / "gold.jsonl", [row | {"target_cefr": "B1"} for row in rows])
    finished = complete(plan_run(tmp_path / "run", gold)[0])
    expected = scores(finished.url, "--metrics", "sari")["sari"]
    assert expected["score"] == expected["copy_baseline"] > 0
    for name, joined in [("all.csv", []), ("all.parquet", []), ("tsar.jsonl", ["--gold", gold])]:
        export(finished.url, str(tmp_path / name), tsar=bool(joined))
        assert scores(tmp_path / name, *joined, "--metrics", "sari")["sari"] == expected


@pytest.mark.parametrize(
    ("flags", "rows", "stand_in"),
    [([], 2, GOLD[1]["original"]), (["--undelivered", "empty"], 2, ""), (["--undelivered", "omit"], 1, None)],
)
def test_undelivered_rows_are_counted_and_scored_as_asked(evaluate, scores, flags, rows, stand_in):
    failed = [PERFECT[0], GOLD[1] | {"simplified": None}]
    found = scores(failed, "--metrics", "rouge-1", *flags)["rouge-1"]
    same = [PERFECT[0]] if stand_in is None else [PERFECT[0], GOLD[1] | {"simplified": stand_in}]
    assert found["score"] == scores(same, "--metrics", "rouge-1")["rouge-1"]["score"]
    assert (found["rows"], found["undelivered"], found["total_rows"]) == (rows, 1, 2)
    assert "1 of 2 rows have no output" in evaluate(failed, "--metrics", "rouge-1", *flags)[1]


def test_ids_missing_from_the_outputs_are_undelivered_once_the_user_says_how(scores):
    found = scores(ANSWERS[:1], "--gold", GOLD, "--metrics", "rouge-l", "--undelivered", "empty")["rouge-l"]
    assert (found["score"], found["undelivered"]) == (50, 1)


def test_rows_that_cannot_be_scored_are_reported(evaluate):
    rows = [PERFECT[0], PERFECT[1] | {"reference": None}, {"original": None, "simplified": None}]
    printed = evaluate(rows, "--metrics", "rouge-1")[1]
    assert "1 of 3 rows have no source text" in printed
    assert "1 of 3 rows have no reference" in printed


def test_several_files_make_one_table(evaluate, scores):
    copied = [row | {"simplified": row["original"]} for row in GOLD]
    lines = evaluate(PERFECT, copied[::-1], "--metrics", "sari,rouge-l")[1].splitlines()
    assert lines[0].split()[-2:] == ["sari", "rouge-l"]
    assert lines[1].split()[1:] == ["2", "100.00", "100.00"]
    assert lines[5].startswith("copy the source ")
    assert lines[5].split()[-2:] == lines[3].split()[-2:]
    assert [list(each) for each in scores(PERFECT, copied, "--metrics", "sari").values()] == [["sari"]] * 2
    assert "different rows" in evaluate(PERFECT, copied[:1], "--metrics", "sari")[1]


def test_kazakh_has_the_papers_metrics_and_a_stand_in_encoder_has_its_own_name(
    tmp_path, monkeypatch, scores, evaluate
):
    encoder = tiny_bert(tmp_path / "encoder")
    monkeypatch.setitem(evaluate_metrics.BERTSCORE, "kk", (encoder, 2))
    rows = [{"original": "Ол кеше келді.", "simplified": "Ол «бар» деді", "reference": "Ол « бар » деді"}]
    found = scores(rows, "--language", "kk")
    assert (
        " ".join(found)
        == "sari bleu rouge-1 rouge-2 rouge-l bertscore-p bertscore-r bertscore-f1 length-ratio"
    )
    assert [found[name]["score"] for name in ("bleu", "bertscore-f1")] == pytest.approx([100, 1])
    custom = scores(rows, "--language", "kk", "--bertscore-model", encoder)
    assert "custom-bertscore-f1" in custom and "bertscore-f1" not in custom
    assert "pass --language kk" in evaluate(rows, "--metrics", "bleu")[1]


def test_the_official_scorers_load_by_their_names(tmp_path, monkeypatch, scores):
    labels = {"id2label": {0: "C1", 1: "C2"}}
    trio = [tiny_bert(tmp_path / str(n), "BertForSequenceClassification", n, **labels) for n in range(3)]
    monkeypatch.setattr(model_settings, "TSAR_MODELS", tuple(trio))
    meaning = tiny_bert(tmp_path / "meaning", "BertForSequenceClassification", num_labels=1)
    monkeypatch.setattr(evaluate_metrics, "MEANINGBERT", meaning)
    found = scores(PERFECT, "--metrics", "tsar,meaningbert")
    assert " ".join(found) == "tsar-rmse tsar-f1 tsar-adjacent meaningbert-orig meaningbert-ref"
    assert found["tsar-rmse"]["score"] > 2 and found["tsar-adjacent"]["score"] == 0
    assert all(name in found["tsar-f1"]["signature"] for name in [*trio, "rule:official"])
    assert found["meaningbert-ref"]["score"] == 1 > found["meaningbert-orig"]["score"]
    assert "classifier-f1" in scores(PERFECT, "--metrics", "classifier", "--classifier", trio[0])


def test_an_official_scorer_that_cannot_load_is_an_error_not_a_switch(monkeypatch, evaluate):
    monkeypatch.setattr(evaluate_metrics, "MEANINGBERT", "./no-such-model")
    status, printed, errors = evaluate(PERFECT, "--metrics", "meaningbert")
    assert (status, printed) == (2, "")
    assert "no-such-model" in errors and "`cosine`" in errors


@pytest.mark.parametrize(("asked", "expected"), [([], 0), (["--metrics", "sari,bertscore"], 2)])
def test_the_other_scores_outlive_a_model_that_cannot_load(monkeypatch, evaluate, asked, expected):
    monkeypatch.setitem(evaluate_metrics.BERTSCORE, "kk", ("./no-such-model", 9))
    status, printed, errors = evaluate(PERFECT, "--language", "kk", "--json", *asked)
    assert status == expected and "sari" in json.loads(printed) and "bertscore" not in printed
    assert "bertscore has no score" in errors and "no-such-model" in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([GOLD], "no text column 'simplified'; its columns are"),
        ([ANSWERS], "give --gold FILE"),
        ([ANSWERS[:1], "--gold", GOLD], "lacks 1 of --gold's 2 ids, such as '02-b1'"),
        ([ANSWERS, "--gold", GOLD[:1]], "row 2: the id '02-b1' is not in --gold"),
        ([ANSWERS * 2, "--gold", GOLD], "row 3: the id '01-a2' is repeated"),
        ([ANSWERS, "--gold", GOLD * 2], "--gold cannot be joined"),
        ([[PERFECT[0] | {"original": "Other."}], "--gold", GOLD], "another source text"),
        ([[PERFECT[0] | {"target_cefr": "B2"}], "--gold", GOLD], "its target is B2, but --gold has A2"),
        ([[PERFECT[0] | {"target_cefr": "easy"}]], "not a CEFR level"),
        ([[PERFECT[0] | {"references": [1]}]], "a reference must be text"),
        ([[PERFECT[0], "not an object"]], "row 2 cannot be read"),
        ([[{"original": "a", "simplified": "b"}], "--metrics", "sari"], "needs rows with a reference"),
        ([[]], "no row to score"),
        ([PERFECT, "--metrics", "meteor"], "'meteor' is not a metric"),
        ([PERFECT, "--metrics", "classifier"], "needs --classifier"),
        ([PERFECT, "--metrics", "tsar", "--classifier", "mine"], "--classifier would score nothing"),
        ([PERFECT, "--metrics", "cosine", "--language", "kk"], "English only"),
    ],
)
def test_a_faulty_call_is_refused_in_one_line(evaluate, arguments, message):
    status, printed, errors = evaluate(*arguments)
    assert (status, printed, errors.count("\n")) == (2, "", 1)
    assert message in errors
