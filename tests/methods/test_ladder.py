import pytest
from levelmill.corpus.records import Record
from levelmill.models.engines.interface import PromptTooLong, Reply
from levelmill.rules.levels import Level
from levelmill.rules.outcomes import Reason, Status
from support.scripted import Script

FIRST = "The committee purchased 45 additional bicycles because numerous pupils had requested them."
FIRST_MIDDLE = "The committee bought 45 more bicycles because numerous pupils had asked for them."
FIRST_EASY = "The group bought 45 more bikes because many children had asked for them."
FIRST_WRONG = FIRST_EASY.replace("45", "54")
PLAIN = "It was a cold day."
LAST = "Subsequently, the caretaker constructed a shelter in 2019."
LAST_EASY = "Later, a worker built a small house in 2019."
SOURCE, EASY = f"{FIRST} {PLAIN} {LAST}", f"{FIRST_EASY} {PLAIN} {LAST_EASY}"
GOOD_REPLY = f"1. {FIRST_EASY}\n2. {LAST_EASY}"


def scripted(*replies, **more):
    return Script(replies, {EASY: Level.A2}, **more)


def asked(request):
    return [line[3:] for line in request.messages[-1].content.splitlines() if line[:1].isdigit()]


async def test_only_hard_sentences_are_asked_for_and_their_hard_words_are_named():
    script = scripted(GOOD_REPLY)
    outcome = await script.simplify(SOURCE)
    assert (outcome.status, outcome.simplified, outcome.rounds) == (Status.ON_TARGET, EASY, 1)
    (request,) = script.requests
    assert asked(request) == [FIRST, LAST]
    assert "numerous" in request.messages[-1].content.partition(LAST)[2]


async def test_the_terms_to_keep_that_a_text_has_are_named():
    script = scripted(GOOD_REPLY)
    await script.simplify(SOURCE, max_rounds=1, verdict={"keep": ["shelter", "harbour"]})
    assert script.requests[0].messages[-1].content.endswith("Keep exactly: shelter")


async def test_a_tuned_model_can_be_asked_as_it_was_taught():
    script, plainly = scripted(f"{FIRST_EASY} {LAST_EASY}"), {"ladder-request": "{{ sentences | join(' ') }}"}
    assert (await script.simplify(SOURCE, ladder={"examples": False}, prompts=plainly)).simplified == EASY
    assert [message.content for message in script.requests[0].messages[1:]] == [f"{FIRST} {LAST}"]


async def test_all_requests_at_a_level_share_their_first_messages():
    script = Script(lambda role, request: "1. No.")
    for text in (SOURCE, LAST):
        await script.simplify(text, verdict={"keep": ["shelter"]})
    assert len({request.messages[: request.shared] for request in script.requests}) == 1
    assert script.requests[0].shared == len(script.requests[0].messages) - 1


@pytest.mark.parametrize(
    "reply",
    [
        f"Sure! Here is a simpler version:\n\n1) {FIRST_EASY}\n\n2) {LAST_EASY}\n\nThese use easy words.",
        f"<think>1. Hmm.</think>**1.** {FIRST_EASY}\n**2.** {LAST_EASY}",
        f"1. {FIRST_EASY} {LAST_EASY}",
        f"1. {FIRST_EASY}\n2. {PLAIN}\n3. {LAST_EASY}",
        f"{FIRST_EASY} {LAST_EASY}",
        EASY,
    ],
    ids=["talk", "thinking", "merged", "renumbered", "no numbers", "the whole item"],
)
async def test_a_reply_that_bends_or_ignores_the_format_still_works(reply):
    outcome = await scripted(reply).simplify(SOURCE, max_rounds=1)
    assert (outcome.status, outcome.simplified) == (Status.ON_TARGET, EASY)


@pytest.mark.parametrize(
    "first_reply",
    [
        f"1. {FIRST_EASY}\n2. {LAST_EASY.replace('19', '91')}",
        f"1. {FIRST_EASY}\n2. A worker hid in 2019.",
        f"1. {FIRST_EASY}\n2. {LAST}",
        f"1. {FIRST_EASY}\n2.",
        Reply(f"1. {FIRST_EASY}\n2. Later, a worker built in 2019.", 10, 5, cut_off=True),
    ],
    ids=["a guard", "the checker", "unchanged", "empty", "cut off"],
)
async def test_a_retry_asks_only_for_the_sentence_at_fault(first_reply):
    script = scripted(first_reply, f"1. {LAST_EASY}", risks={"A worker hid in 2019.": 0.9})
    outcome = await script.simplify(SOURCE)
    assert (outcome.status, outcome.simplified, outcome.rounds) == (Status.ON_TARGET, EASY, 2)
    assert asked(script.requests[1]) == [LAST]


async def test_a_sentence_that_is_still_hard_is_asked_for_again_from_its_source():
    script = scripted(f"1. {FIRST_MIDDLE}\n2. {LAST_EASY}", f"1. {FIRST_EASY}")
    assert (await script.simplify(SOURCE)).simplified == EASY
    assert asked(script.requests[1]) == [FIRST]


async def test_a_doubtful_sentence_is_redone_although_its_draft_is_on_target():
    doubtful = "Then a worker made a small house in 2019."
    script = scripted(f"1. {FIRST_EASY}\n2. {doubtful}", f"1. {LAST_EASY}", risks={doubtful: 0.02})
    script.levels[EASY.replace(LAST_EASY, doubtful)] = Level.A2
    assert (await script.simplify(SOURCE, ladder={"retry_risk": 0.01})).simplified == EASY
    assert asked(script.requests[1]) == [LAST]


async def test_a_rows_own_round_limit_wins_and_a_faulty_sentence_keeps_its_source():
    script = scripted(f"1. {FIRST_WRONG}\n2. {LAST_EASY}")
    outcome = await script.simplify(Record("test", 1, "1", SOURCE, max_rounds=1), max_rounds=3)
    assert (outcome.status, outcome.simplified) == (Status.NEAREST, f"{FIRST} {PLAIN} {LAST_EASY}")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (f"1. {FIRST_WRONG}", Reason.NUMBER_CHANGED),
        (f"1. {FIRST}", Reason.UNCHANGED),
        ("", Reason.EMPTY_REPLY),
        ("I cannot help with that.", Reason.NOT_A_REWRITE),
        (Reply("The group bought", 10, 5, cut_off=True), Reason.INCOMPLETE),
    ],
)
async def test_a_sentence_that_keeps_failing_is_sampled_and_then_fails_with_its_reason(reply, reason):
    script = Script(lambda role, request: reply)
    outcome = await script.simplify(FIRST)
    assert (outcome.status, outcome.reason, outcome.rounds) == (Status.FAILED, reason, 2)
    assert [request.temperature for request in script.requests] == [0, 0.7]


async def test_the_example_is_left_out_if_it_overflows_the_context():
    script = scripted(PromptTooLong(), GOOD_REPLY)
    assert (await script.simplify(SOURCE)).simplified == EASY
    assert [message.role for message in script.requests[1].messages] == ["system", "user"]


async def test_a_draft_that_is_too_easy_gets_source_sentences_back_without_another_call():
    restored = f"{FIRST} {PLAIN} {LAST_EASY}"
    script = Script([EASY], {EASY: Level.A2, restored: Level.B2})
    outcome = await script.simplify(SOURCE, Level.B2, verdict={"accept": "exact"})
    assert (outcome.status, outcome.simplified, len(script.calls)) == (Status.ON_TARGET, restored, 1)
