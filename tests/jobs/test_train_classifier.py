import json
import random
from pathlib import Path

import pytest
from levelmill.corpus.settings import ReadSettings
from levelmill.jobs.cli import run
from levelmill.models.cefr import load_classifier
from levelmill.models.settings import ClassifierSettings
from levelmill.models.training import classifier_layers
from levelmill.models.training.classifier_data import read_examples, split_by_document
from levelmill.models.training.classifier_settings import ClassifierTraining
from support.classifiers import EASY_WORDS, HARD_WORDS, tiny_classifier


@pytest.fixture
def labelled(tmp_path):
    chance = random.Random(0)
    rows = [
        f"{number // 2},{' '.join(chance.choices(words, k=20))},{level}\n"
        for number, (words, level) in enumerate([(EASY_WORDS, "a1"), (HARD_WORDS, "C1")] * 20)
    ]
    (tmp_path / "labelled.csv").write_text("ID,Text,CEFR\n" + "".join(rows))
    return tmp_path / "labelled.csv"


def train(labelled, base, output, flags=""):
    flags = f"--window 16 --batch-size 8 --learning-rate 0.02 {flags}".split()
    return run(["train", "classifier", str(labelled), "-o", str(output), "--model", base, *flags])


def weights(folder):
    from safetensors.torch import load_file

    return load_file(Path(folder, "model.safetensors"))


def test_a_trained_folder_is_a_classifier(labelled, tmp_path, capsys):
    base = tiny_classifier(tmp_path / "base", ["LABEL_0", "LABEL_1", "LABEL_2"])
    assert train(labelled, base, tmp_path / "out") == 0
    assert (
        "On 8 held-out texts: weighted F1 1.000 (always the commonest level: 0.333)"
        in capsys.readouterr().out
    )
    report = json.loads((tmp_path / "out" / "training.json").read_text())
    assert report["training"] == {"texts": 32, "windows": 64}
    classifier = load_classifier(ClassifierSettings(models=(str(tmp_path / "out"),)))
    ratings = classifier.rate([" ".join(EASY_WORDS), " ".join(HARD_WORDS * 15)])
    assert [rating.level.name for rating in ratings] == ["A1", "C1"]


@pytest.mark.parametrize("kind", ["modernbert", "bert", "deberta-v2"])
def test_only_the_top_layers_change_and_remembering_the_rest_changes_nothing(
    labelled, tmp_path, monkeypatch, kind
):
    base = tiny_classifier(tmp_path / "base", ["A1", "C1"], kind=kind)
    flags = "--top-layers 1 --epochs 2 --sample 10 --max-windows 1"
    assert train(labelled, base, tmp_path / "quick", flags) == 0
    monkeypatch.setattr(classifier_layers, "_REMEMBERED_BYTES", 0)
    assert train(labelled, base, tmp_path / "plain", flags) == 0
    before, quick, plain = (weights(tmp_path / name) for name in ("base", "quick", "plain"))
    assert all(quick[name].equal(plain[name]) for name in quick)
    changed = [name for name in quick if not quick[name].equal(before[name])]
    assert any(".2." in name for name in changed)
    assert not any(part in name for name in changed for part in (".0.", ".1.", ".embeddings."))


def test_no_document_and_no_text_is_on_both_sides(labelled):
    with labelled.open("a") as stream:
        stream.write("x,The  CAT sleeps,A1\ny,the cat sleeps,A2\nz,no label,\nw,,B1\n")
    examples, left_out = read_examples([str(labelled)], ReadSettings(), None)
    assert left_out == {"repeated_text": 1, "no_label": 1, "empty_text": 1}
    split = split_by_document(examples, ClassifierTraining())
    assert len(split.training) + len(split.held_out) == 41
    assert not {one.document for one in split.training} & {one.document for one in split.held_out}


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("text,grade\nOne.,A1\n", "", "give --label-column one of: 'grade'"),
        ("text,label\nOne.,A1\nTwo.,3\n", "", "rows.csv, row 2: '3' is not a CEFR level"),
        ("text,label\nOne.,A1\nTwo.,A1\nSix.,A1\n", "", "at least two levels"),
        ("text,label\nOne.,A1\n", "--held-out 1", "--held-out: "),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(tmp_path, capsys, content, flags, message):
    (tmp_path / "rows.csv").write_text(content)
    assert train(tmp_path / "rows.csv", "./unused", tmp_path / "out", flags) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["rows.csv"]


def test_a_folder_with_files_is_not_overwritten(labelled, tmp_path, capsys):
    assert train(labelled, "./unused", tmp_path) == 2
    assert "is not empty" in capsys.readouterr().err
