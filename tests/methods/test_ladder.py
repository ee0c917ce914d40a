from levelmill.corpus.records import Record
from levelmill.models.engines.interface import PromptTooLong
from levelmill.rules.levels import Level
from levelmill.rules.outcomes import Reason, Status
from support.scripted import Script

SOURCE = "The committee purchased 45 additional bicycles because numerous pupils had requested them."
MIDDLE = "The committee bought 45 more bicycles because numerous pupils had asked for them."
EASY = "The group bought 45 more bikes because many children had asked for them."
WRONG = EASY.replace("45", "54")
LEVELS = {MIDDLE: Level.B1, EASY: Level.A2, WRONG: Level.A2}

SECOND = "Subsequently, the headteacher constructed a shed in 2019."
SECOND_EASY = "Later, the head teacher built a shed in 2019."
BOTH, BOTH_EASY = f"{SOURCE} {SECOND}", f"{EASY} {SECOND_EASY}"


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


async def test_the_sound_sentences_of_two_faulty_drafts_are_combined():
    script = Script(
        [f"{WRONG} {SECOND_EASY}", f"{EASY} {SECOND_EASY.replace('19', '91')}"], {BOTH_EASY: Level.A2}
    )
    outcome = await script.simplify(BOTH)
    assert (outcome.status, outcome.simplified, len(script.calls)) == (Status.ON_TARGET, BOTH_EASY, 2)


async def test_a_sentence_is_patched_in_only_at_a_low_risk():
    outcome = await Script([f"{WRONG} {SECOND_EASY}"], risks={SECOND_EASY: 0.3}).simplify(BOTH, max_rounds=1)
    assert (outcome.status, outcome.reason) == (Status.FAILED, Reason.NUMBER_CHANGED)


async def test_a_contradicted_sentence_is_never_delivered():
    script = Script([BOTH_EASY], {BOTH_EASY: Level.A2}, risks={SECOND_EASY: 0.9})
    outcome = await script.simplify(BOTH, max_rounds=1)
    assert (outcome.status, outcome.simplified) == (Status.NEAREST, f"{EASY} {SECOND}")


async def test_a_draft_that_is_too_easy_gets_source_sentences_back_without_another_call():
    restored = f"{SOURCE} {SECOND_EASY}"
    script = Script([BOTH_EASY], {BOTH_EASY: Level.A2, restored: Level.B2})
    outcome = await script.simplify(BOTH, Level.B2, verdict={"accept": "exact"})
    assert (outcome.status, outcome.simplified, len(script.calls)) == (Status.ON_TARGET, restored, 1)


async def test_a_draft_on_target_that_lost_much_meaning_is_tried_again():
    script = Script([EASY, MIDDLE], LEVELS, meanings={EASY: 0.75})
    assert (await script.simplify(SOURCE, Level.B1)).simplified == MIDDLE


async def by_sentence(script, text):
    return await script.simplify(text, ladder={"unit": "sentence"})


async def test_by_sentence_the_free_rules_come_before_any_call():
    script = Script(levels={"She bought many drinks.": Level.A2})
    outcome = await by_sentence(script, "She purchased numerous beverages.")
    assert (outcome.status, outcome.simplified, script.calls) == (
        Status.ON_TARGET,
        "She bought many drinks.",
        [],
    )


LONG = "The storm shut the road to the town for six days, leaving many people with no food."
OPENING = "The storm shut the road to the town for six days."


async def test_by_sentence_only_the_joint_of_a_reply_is_taken():
    script = Script([f"{OPENING} This left many people with no water."])
    outcome = await by_sentence(script, f"It rained. {LONG}")
    assert outcome.simplified == f"It rained. {OPENING} This left many people with no food."
    assert [request.opening for request in script.requests] == [OPENING]


async def test_by_sentence_it_stops_when_nothing_is_left_to_try():
    script = Script([f"{OPENING} This was because many people had no food."])
    outcome = await by_sentence(script, LONG)
    assert (outcome.status, outcome.reason, len(script.calls)) == (Status.FAILED, Reason.UNCHANGED, 1)
