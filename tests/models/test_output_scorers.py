import numpy as np
import pytest
import torch
from levelmill.metrics.bertscore import TokenVectors, bertscore
from levelmill.models.meaningbert import MeaningBert
from levelmill.models.token_encoder import TokenEncoder
from levelmill.rules.errors import UsageError
from support.tiny import tiny_bert
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_bert(tmp_path_factory.mktemp("encoder"))


def test_bertscore_matches_each_token_with_its_nearest():
    axes = np.eye(4, dtype=np.float32)
    texts = {"a b": axes[:2], "a": axes[:1], "": axes[:0]}
    score = bertscore(lambda asked: [TokenVectors(texts[text], axes[3:]) for text in asked])
    assert score([("a b", "a"), ("a", "a b"), ("a", "")]) == [(1, 0.5, 2 / 3), (0.5, 1, 2 / 3), (0, 0, 0)]


def test_token_vectors_come_from_the_layer_asked_for_whatever_the_batch(encoder):
    inputs = AutoTokenizer.from_pretrained(encoder)("the cat sat down", return_tensors="pt")
    states = AutoModel.from_pretrained(encoder)(**inputs, output_hidden_states=True).hidden_states[2][0]
    found = TokenEncoder(encoder, 2, "cpu").embed(["the cat sat downs", "the cat sat down", ""])
    expected = torch.nn.functional.normalize(states[1:-1], dim=-1).detach().numpy()
    assert found[1].words == pytest.approx(expected, abs=1e-5)
    assert len(found[2].words) == 0


def test_bertscore_reads_a_long_text_to_its_end(encoder):
    embed = TokenEncoder(encoder, None, "cpu").embed
    start = "the cat sat " * 20
    same, changed = bertscore(embed)([(start + "down", start + "down"), (start + "down", start + "quickly")])
    assert len(embed([start])[0].words) == 180
    assert same[2] == pytest.approx(1)
    assert changed[2] < 0.9999


def test_a_layer_that_the_model_lacks_is_refused(encoder):
    with pytest.raises(UsageError, match="has 3 layers"):
        TokenEncoder(encoder, 4, "cpu")


def test_meaningbert_is_the_models_output_over_100(tmp_path):
    folder = tiny_bert(tmp_path, "BertForSequenceClassification", num_labels=1)
    pairs = [("the cat sat", "a cat sat down"), ("the cat sat", "a dog sat downs"), ("cat " * 40, "dog")]
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder)
    expected = [
        model(**tokenizer(*pair, truncation=True, return_tensors="pt")).logits.item() for pair in pairs
    ]
    scorer = MeaningBert(folder, "cpu")
    assert scorer.score([*pairs, ("same", "same")]) == pytest.approx([*np.divide(expected, 100), 1], abs=1e-6)
    assert scorer.truncated == 1


def test_an_encoder_with_no_regression_head_is_not_taken_for_meaningbert(encoder):
    with pytest.raises(UsageError, match="no weights for classifier"):
        MeaningBert(encoder, "cpu")
