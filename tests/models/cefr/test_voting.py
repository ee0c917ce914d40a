import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.models.cefr.voting import RULES, combine, majority, official
from levelmill.rules.levels import Level


def votes(text):
    rows = []
    for vote in text.split():
        name, confidence = vote.split(":")
        row = np.full(6, (1 - float(confidence)) / 5)
        row[Level[name]] = float(confidence)
        rows.append(row)
    return np.array(rows)


@pytest.mark.parametrize(
    ("cast", "most_confident", "most_votes"),
    [
        ("A2:.4 A2:.4 B2:.9", "B2", "A2"),
        ("A2:.5 B1:.7 B2:.6", "B1", "B1"),
        ("A2:.9 A2:.3 B1:.7 B1:.6", "A2", "B1"),
        ("A2:.5 A2:.5 B1:.75 B1:.25", "B1", "B1"),
        ("B2:.5 A2:.5", "B2", "A2"),
    ],
)
def test_each_rule_and_each_tie_break(cast, most_confident, most_votes):
    assert official(votes(cast)).name == most_confident
    assert majority(votes(cast)).name == most_votes


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.lists(st.floats(-30, 30), min_size=6, max_size=6), min_size=1, max_size=4))
def test_the_score_rounds_to_the_level(logits):
    weights = np.exp(logits)
    for rule in RULES:
        rating = combine(weights / weights.sum(axis=1, keepdims=True), rule)
        assert round(rating.score) == rating.level
        assert 0 <= rating.score <= 5


def test_the_score_ranks_texts_of_one_level():
    easier, harder = (combine(votes(f"B1:.9 {other}:.6"), "official") for other in ("A2", "B2"))
    assert easier.level == harder.level == Level.B1
    assert easier.score < 2 < harder.score
