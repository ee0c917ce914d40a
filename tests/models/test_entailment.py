import pytest
from levelmill.models.entailment import EntailmentScorer
from levelmill.models.settings import MINILM, MeaningSettings
from levelmill.rules.errors import UsageError


def test_a_real_model_sees_what_was_reversed_invented_and_dropped():
    scorer = EntailmentScorer(MeaningSettings().entailment, "cpu")
    source = "Collapses are infrequent. The bridge was painted red in the spring."
    rewrites = [
        "Collapses are rare. The bridge was painted red in the spring.",
        "Collapses happen very often. The bridge was painted red in the spring.",
        "Collapses are rare. The bridge was painted red in the spring. The mayor paid for the paint.",
        "Collapses are rare. The bridge was painted.",
    ]
    sound, reversed_, invented, dropped = scorer.support([(source, rewrite) for rewrite in rewrites])
    assert min(min(support.covers, support.claims[0].follows) for support in sound) > 0.8
    assert reversed_[0].claims[0].contradicts > 0.5
    assert invented[1].claims[-1].follows < 0.1
    assert dropped[1].covers < 0.1


def test_a_model_of_another_kind_is_refused_by_name():
    with pytest.raises(UsageError, match=r"MiniLM.*meaning\.entailment"):
        EntailmentScorer(MINILM, "cpu")
