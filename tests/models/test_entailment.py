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
    sound, *faulty = scorer.check([(source, rewrite) for rewrite in rewrites])
    assert sound.risk < 0.1 < min(check.risk for check in faulty)


def test_a_model_of_another_kind_is_refused_by_name():
    with pytest.raises(UsageError, match=r"MiniLM.*meaning\.entailment"):
        EntailmentScorer(MINILM, "cpu")
