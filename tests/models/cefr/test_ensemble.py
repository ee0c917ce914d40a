import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.models.cefr import load_classifier
from levelmill.models.cefr.windows import Windower, batches_by_length
from levelmill.models.settings import ClassifierSettings
from levelmill.rules.errors import UsageError
from support.classifiers import EASY_WORDS, HARD_WORDS, tiny_classifier

chance = random.Random(0)
TEXTS = [" ".join(chance.choices(EASY_WORDS + HARD_WORDS, k=chance.randint(1, 30))) for _ in range(40)]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("classifiers")
    return (
        tiny_classifier(root / "1", seed=1),
        tiny_classifier(root / "2", ["c2", "B1", "A1", "C1", "A2", "B2"], seed=2),
        tiny_classifier(root / "3", ["B2", "A2", "B1"], seed=3, words=["another", "vocabulary"]),
    )


def ensemble(*models, **options):
    return load_classifier(ClassifierSettings(models=models, **options))


def pipeline_answers(folder, texts):
    from transformers import pipeline

    return pipeline("text-classification", folder, device="cpu")(texts)


def test_the_official_rule_gives_the_labels_of_three_pipelines(folders):
    answers = zip(*(pipeline_answers(folder, TEXTS) for folder in folders), strict=True)
    expected = [max(three, key=lambda answer: answer["score"])["label"].upper() for three in answers]
    assert [rating.level.name for rating in ensemble(*folders).rate(TEXTS)] == expected
    assert len(set(expected)) > 2


def test_two_votes_outweigh_a_confident_one_under_the_majority_rule(folders):
    first, second, _ = folders
    alone = [rating.level for rating in ensemble(first).rate(TEXTS)]
    assert [rating.level for rating in ensemble(first, second, first, rule="majority").rate(TEXTS)] == alone
    assert [rating.level for rating in ensemble(first, second, first).rate(TEXTS)] != alone


@pytest.mark.parametrize("kind", ["bert", "roberta", "gpt2"])
def test_other_architectures_are_read_as_their_pipelines_read_them(tmp_path, kind):
    folder = tiny_classifier(tmp_path, kind=kind, window=10**30)
    *ratings, _ = ensemble(folder).rate([*TEXTS, "the cat " * 200])
    assert [r.level.name for r in ratings] == [answer["label"] for answer in pipeline_answers(folder, TEXTS)]


def test_a_rating_does_not_depend_on_the_other_texts(folders):
    classifier = ensemble(*folders)
    texts = [*TEXTS[:8], "", TEXTS[0]]
    alone = [classifier.rate([text])[0].score for text in texts]
    assert [rating.score for rating in classifier.rate(texts)] == pytest.approx(alone, abs=1e-4)
    assert classifier.rate([]) == []


def test_a_long_text_is_read_to_its_end(folders):
    (member,) = ensemble(folders[0]).members
    halves = ["the cat " * 15, "salient paradigm " * 15]
    whole = member.probabilities(member.windower.cut(["".join(halves)]))[0]
    first, second = member.probabilities(member.windower.cut(halves))
    assert whole == pytest.approx((first + second) / 2, abs=1e-5)
    assert whole != pytest.approx(first, abs=1e-2)
    assert len(ensemble(folders[0], window=64).members[0].windower.cut(["".join(halves)])[0]) == 1


def test_equal_tokenisers_tokenise_once(folders, monkeypatch):
    calls, cut = [], Windower.cut
    monkeypatch.setattr(Windower, "cut", lambda self, texts: calls.append(texts) or cut(self, texts))
    ensemble(*folders).rate(["the cat", "the cat"])
    assert calls == [["the cat"], ["the cat"]]


def test_bfloat16_gives_nearly_the_same_levels(folders):
    exact, rough = (ensemble(*folders, dtype=dtype).rate(TEXTS) for dtype in ("float32", "bfloat16"))
    assert exact != rough
    assert sum(a.level == b.level for a, b in zip(exact, rough, strict=True)) >= 36


@pytest.mark.parametrize("labels", [["LABEL_0", "LABEL_1"], ["A1", "A2", "native"], ["A1", "a1"], ["B1"]])
def test_labels_that_are_not_levels_are_refused(tmp_path, labels):
    with pytest.raises(UsageError, match=f"not a CEFR classifier: its labels are {', '.join(labels)}"):
        ensemble(tiny_classifier(tmp_path, labels))


def test_a_model_with_missing_weights_is_refused(tmp_path):
    config = Path(tiny_classifier(tmp_path, kind="bert"), "config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 4}))
    with pytest.raises(UsageError, match=r"no weights for .* --classifier"):
        ensemble(str(tmp_path))


def test_a_model_with_no_tokeniser_is_refused(tmp_path):
    for file in Path(tiny_classifier(tmp_path, kind="bert")).glob("tokenizer*"):
        file.unlink()
    with pytest.raises(UsageError, match="--classifier"):
        ensemble(str(tmp_path))


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.integers(1, 150)), st.integers(0, 300), st.sampled_from([0, 0.1, 1]))
def test_batches_hold_each_window_once_within_their_limits(lengths, tokens, slack):
    batches = list(batches_by_length([[0] * length for length in lengths], tokens, slack))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        sizes = [lengths[index] for index in batch]
        assert len(batch) == 1 or len(batch) * max(sizes) <= tokens
        assert min(sizes) >= max(sizes) * (1 - slack)
