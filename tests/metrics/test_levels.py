import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.metrics.levels import adjacent_accuracy, rmse, weighted_f1
from sklearn.metrics import f1_score, root_mean_squared_error

levels = st.integers(0, 5)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(levels, levels), min_size=1, max_size=30))
def test_scores_equal_those_that_the_official_script_takes_from_scikit_learn(pairs):
    predicted, gold = zip(*pairs, strict=True)
    assert weighted_f1(predicted, gold) == pytest.approx(f1_score(gold, predicted, average="weighted"))
    assert rmse(predicted, gold) == pytest.approx(root_mean_squared_error(gold, predicted))


def test_adjacent_accuracy_allows_one_level_either_way():
    assert adjacent_accuracy([0, 1, 2, 3, 4], [2] * 5) == 0.6


@pytest.mark.parametrize(("predicted", "gold"), [([], []), ([1], [1, 2])])
def test_labels_must_pair_up(predicted, gold):
    with pytest.raises(ValueError):
        rmse(predicted, gold)
