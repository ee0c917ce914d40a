from levelmill.corpus.records import Record
from levelmill.models.engines.interface import PromptTooLong
from levelmill.rules.levels import Level
from levelmill.rules.outcomes import Reason, Status
from support.scripted import Script

SOURCE = "The committee purchased 45 additional bicycles because numerous pupils had requested them."
MIDDLE = "The committee bought 45 more bicycles because numerous pupils had asked for them."
EASY = "The group bought 45 more bikes because many pupils had asked for them."
WRONG = EASY.replace("45", "54")
LEVELS = {MIDDLE: Level.B1, EASY: Level.A2, WRONG: Level.A2}


async def test_it_retries_with_feedback_until_on_target():
    script = Script([WRONG, MIDDLE, EASY], LEVELS)
    outcome = await script.simplify(SOURCE)
    assert (outcome.status, outcome.simplified, outcome.rounds) == (Status.ON_TARGET, EASY, 3)
    assert "number" in script.requests[1].messages[-1].content
    assert "numerous" in script.requests[2].messages[-1].content


async def test_a_rows_own_round_limit_wins_and_the_best_sound_draft_is_delivered():
    script = Script([MIDDLE, WRONG, EASY], LEVELS)
    outcome = await script.simplify(Record("test", 1, "1", SOURCE, max_rounds=2), max_rounds=3)
    assert (outcome.status, outcome.reason, outcome.simplified) == (Status.NEAREST, Reason.TOO_HARD, MIDDLE)
    assert len(script.calls) == outcome.rounds == 2


async def test_feedback_that_overflows_the_context_is_left_out():
    script = Script([MIDDLE, PromptTooLong(), EASY], LEVELS)
    assert (await script.simplify(SOURCE)).simplified == EASY
    assert script.requests[2].messages[-1].content == SOURCE
