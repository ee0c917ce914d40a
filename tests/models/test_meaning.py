import subprocess
import sys

import pytest
from levelmill.models.meaning import MeaningScorer
from levelmill.models.settings import MeaningSettings
from levelmill.rules.errors import UsageError

SOURCE = "The council postponed the construction of the bridge owing to insufficient funds."
REWRITE = "The council will build the bridge later because it does not have enough money."
UNRELATED = "My cat sleeps in the garden all day."


@pytest.fixture(scope="module")
def scorer():
    return MeaningScorer(MeaningSettings(), "cpu")


def test_a_rewrite_scores_between_a_copy_and_another_subject(scorer):
    copy, rewrite, unrelated = scorer.score([(SOURCE, SOURCE), (SOURCE, REWRITE), (SOURCE, UNRELATED)])
    assert copy == pytest.approx(1) and copy <= 1
    assert 0.6 < rewrite < 0.95
    assert unrelated < 0.2


def test_no_pairs_and_empty_texts(scorer):
    assert scorer.score([]) == []
    assert scorer.score([(SOURCE, "")])[0] < 0.2


def test_text_beyond_the_models_window_counts(scorer):
    opening = f"{SOURCE} " * 25
    assert scorer.score([(opening + f"{SOURCE} " * 25, opening + f"{UNRELATED} " * 40)])[0] < 0.9


def test_a_folder_that_is_no_model_is_named_with_the_setting(tmp_path):
    with pytest.raises(UsageError, match=rf"{tmp_path.name}.*meaning\.model"):
        MeaningScorer(MeaningSettings(model=str(tmp_path)), "cpu")


def test_the_default_model_starts_without_torch_once_converted(scorer):
    program = (
        "import sys; from levelmill.models.meaning import *;"
        "MeaningScorer(MeaningSettings()).score([('a', 'b')]); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
