"""The README's first command, with the real default writer."""

import pytest
from levelmill.rules.levels import Level
from support.cli import EXAMPLES, levelmill, results

pytestmark = pytest.mark.slow


@pytest.mark.timeout(1800)
def test_the_default_run_really_simplifies(tmp_path):
    done = levelmill("simplify", EXAMPLES, "-o", tmp_path / "run", "--target", "B1", "--preset", "cpu")
    assert done.returncode == 0, done.stderr
    *hard, easy = results(tmp_path / "run")
    assert easy["status"] == "already_simple"
    reached = [row for row in hard if row["status"] == "on_target"]
    assert len(reached) >= 2 and all(row["simplified"] for row in hard), hard
    assert sum(Level.parse(row["output_cefr"]) < Level.parse(row["source_cefr"]) for row in hard) >= 3, hard
    delivered = " ".join(row["simplified"] for row in hard)
    formal = ["constructed", "numerous", "hazardous", "relocated", "apprehensive", "inadvertently", "retain"]
    assert sum(word in delivered for word in formal) <= 1, delivered
    assert all(fact in delivered for fact in ("1874", "1962", "2011", "300", "14", "Skerry Point"))
