from itertools import chain

import pytest
from levelmill.models.engines.interface import PromptTooLong
from levelmill.rules.levels import Level
from levelmill.rules.outcomes import Reason, Status
from support.scripted import Script

SOURCE = "The committee purchased 45 additional bicycles because numerous pupils had requested them."
MIDDLE = "The committee bought 45 more bicycles because numerous pupils had asked for them."
EASY = "The group bought 45 more bikes because many children had asked for them."
EASIEST = "The group got 45 more bikes because many children had asked for them."
WRONG = EASY.replace("45", "54")
LEVELS = {MIDDLE: Level.B1, EASY: Level.A2, WRONG: Level.A2, EASIEST: Level.A1}


def proposer(*rewrites):
    """Lists words before each rewrite."""
    return Script(list(chain(*((f"list {n}", rewrite) for n, rewrite in enumerate(rewrites, 1)))), LEVELS)


async def test_it_lists_then_rewrites_and_is_told_the_level_in_one_conversation():
    script = proposer(MIDDLE, EASY)
    outcome = await script.simplify(SOURCE, method="saga")
    assert (outcome.status, outcome.simplified, outcome.rounds) == (Status.ON_TARGET, EASY, 2)
    whole = script.requests[-1].messages
    assert [request.messages for request in script.requests] == [whole[:n] for n in (2, 4, 6, 8)]
    assert [message.content for message in whole[2::2]] == ["list 1", MIDDLE, "list 2"]
    assert "B1, which is too hard" in whole[5].content


async def test_it_goes_on_when_the_level_is_too_easy():
    script = proposer(EASIEST, EASY)
    assert (await script.simplify(SOURCE, method="saga")).simplified == EASY
    assert "A1, which is too easy" in script.requests[2].messages[-1].content


@pytest.mark.parametrize(("max_rounds", "rounds"), [(None, 5), (2, 2)])
async def test_at_its_round_limit_it_delivers_the_best_sound_rewrite(max_rounds, rounds):
    script = proposer(MIDDLE, *[WRONG] * 9)
    outcome = await script.simplify(SOURCE, method="saga", max_rounds=max_rounds)
    assert (outcome.status, outcome.simplified, outcome.rounds) == (Status.NEAREST, MIDDLE, rounds)
    assert len(script.calls) == 2 * rounds


async def test_an_unsound_rewrite_is_named_and_never_delivered():
    script = proposer(WRONG, WRONG)
    outcome = await script.simplify(SOURCE, method="saga", max_rounds=2)
    assert (outcome.status, outcome.reason) == (Status.FAILED, Reason.NUMBER_CHANGED)
    assert "number changed" in script.requests[2].messages[-1].content


async def test_the_oldest_turns_are_dropped_to_fit_the_context():
    replies = iter(["list 1", MIDDLE, "list 2", MIDDLE, "list 3", EASY])
    script = Script(
        lambda _, request: PromptTooLong() if len(request.messages) > 6 else next(replies), LEVELS
    )
    assert (await script.simplify(SOURCE, method="saga")).simplified == EASY
    last = script.requests[-1].messages
    assert SOURCE in last[1].content
    assert [message.content for message in last[2::2]] == [MIDDLE, "list 3"]


async def test_a_context_too_small_for_one_more_turn_keeps_what_was_written():
    script = Script(["list 1", MIDDLE, PromptTooLong(), PromptTooLong()], LEVELS)
    assert (await script.simplify(SOURCE, method="saga")).simplified == MIDDLE


async def test_the_turns_remembered_can_be_limited():
    script = proposer(MIDDLE, MIDDLE, EASY)
    await script.simplify(SOURCE, method="saga", saga={"remembered_turns": 2})
    assert [len(request.messages) for request in script.requests] == [2, 4, 6, 6, 6, 6]
