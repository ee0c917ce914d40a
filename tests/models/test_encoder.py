import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.models.encoder import Encoder, Int8Bert, SentenceTransformerBackend, load_encoder
from levelmill.models.hub import locate
from levelmill.models.settings import MINILM

TEXTS = [
    "Bees carry pollen from one flower to another.",
    "Bees take pollen from one plant to another.",
    "Central banks respond to inflation by raising interest rates, which discourages borrowing.",
    "When prices go up, banks make it more expensive to borrow money.",
    "Yes.",
]


class Recording:
    """A backend with the real tokenizer and a small window, which notes what it is asked."""

    max_tokens = 32

    def __init__(self, tokenizer):
        self.tokenizer = tokenizer
        self.asked = []

    def encode(self, texts):
        self.asked += texts
        return np.array([[len(text), 1] for text in texts], dtype=np.float32)


@pytest.fixture(scope="module")
def folder():
    return locate(MINILM, "meaning.model").folder


@pytest.fixture(scope="module")
def int8(folder):
    return Int8Bert(folder)


def test_int8_cosines_are_close_to_the_librarys(folder, int8):
    fast = Encoder(int8, "").embed(TEXTS)
    exact = Encoder(SentenceTransformerBackend(folder, "cpu"), "").embed(TEXTS)
    assert np.abs(fast @ fast.T - exact @ exact.T).max() < 0.03


def test_a_vector_does_not_depend_on_its_batch(int8):
    alone = np.concatenate([int8.encode([text]) for text in TEXTS])
    assert np.array_equal(int8.encode(TEXTS), alone)


def test_each_text_is_embedded_once_until_it_is_the_least_recently_used(int8):
    backend = Recording(int8.tokenizer)
    encoder = Encoder(backend, "", capacity=2)
    for texts in (["source", "one", "source"], ["source", "two"], ["source", "one"]):
        encoder.embed(texts)
    assert backend.asked == ["source", "one", "two", "one"]


def test_a_call_may_hold_more_texts_than_the_cache(int8):
    assert Encoder(Recording(int8.tokenizer), "", capacity=2).embed(TEXTS).shape == (5, 2)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.sampled_from(["a ", "antidisestablishment", "қазақ ", ".", "\n", "字", "한국", "7"]), max_size=300
    )
)
def test_windows_fit_the_model_and_cover_the_text(int8, pieces):
    backend = Recording(int8.tokenizer)
    Encoder(backend, "").embed(["".join(pieces)])
    assert "".join(backend.asked) == "".join(pieces)
    assert max(len(int8.tokenizer.encode(window)) for window in backend.asked) <= backend.max_tokens


def test_other_pooling_is_left_to_the_library(folder, tmp_path):
    for file in folder.glob("*.*"):
        (tmp_path / file.name).symlink_to(file)
    (tmp_path / "1_Pooling").mkdir()
    pooling = json.loads((folder / "1_Pooling/config.json").read_text())
    pooling.update(pooling_mode_cls_token=True, pooling_mode_mean_tokens=False)
    (tmp_path / "1_Pooling/config.json").write_text(json.dumps(pooling))
    assert Int8Bert.can_run(folder)
    assert not Int8Bert.can_run(tmp_path)


def test_a_process_loads_a_model_once():
    assert load_encoder(MINILM, "cpu", "a") is load_encoder(MINILM, "cpu", "b")
