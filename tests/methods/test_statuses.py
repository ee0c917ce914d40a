import pytest
from levelmill.corpus.records import Record
from levelmill.models.engines.interface import PromptTooLong, Reply
from levelmill.rules.errors import Outage
from levelmill.rules.levels import Level
from levelmill.rules.outcomes import Reason, Status
from support.scripted import Script

SOURCE = "The committee purchased 45 additional bicycles because numerous pupils had requested them."
EASY = "The group bought 45 more bikes because many children had asked for them."
WRONG = EASY.replace("45", "54")


async def prompt(script, text=SOURCE, **settings):
    return await script.simplify(text, method="prompt", **settings)


async def test_a_sound_rewrite_at_the_level_is_on_target_and_cleaned():
    outcome = await prompt(Script([f"Here is the simplified text:\n\n{EASY}"], {EASY: Level.A2}))
    assert (outcome.status, outcome.reason, outcome.simplified) == (Status.ON_TARGET, None, EASY)
    assert (outcome.source_level, outcome.output_level, outcome.on_target_share) == (Level.C1, Level.A2, 1)
    assert (outcome.rounds, outcome.prompt_tokens, outcome.completion_tokens) == (1, 10, 5)


@pytest.mark.parametrize(
    ("level", "accept", "status", "reason"),
    [
        (Level.A1, "at-most", Status.ON_TARGET, None),
        (Level.A1, "exact", Status.NEAREST, Reason.TOO_EASY),
        (Level.B1, "at-most", Status.NEAREST, Reason.TOO_HARD),
    ],
)
async def test_the_level_decides_the_status(level, accept, status, reason):
    outcome = await prompt(Script([EASY], {EASY: level}), verdict={"accept": accept})
    assert (outcome.status, outcome.reason, outcome.simplified) == (status, reason, EASY)


async def test_hard_words_overrule_the_classifier():
    text = "The committee procured 45 supplementary bicycles because numerous pupils had requested them."
    outcome = await prompt(Script([text], {text: Level.A2}))
    assert (outcome.status, outcome.reason) == (Status.NEAREST, Reason.HARD_WORDS)
    assert "procured" in outcome.hard_words


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (Script([WRONG], {WRONG: Level.A2}), Reason.NUMBER_CHANGED),
        (Script([Reply(EASY, 10, 5, cut_off=True)], {EASY: Level.A2}), Reason.INCOMPLETE),
        (Script([EASY], {EASY: Level.A2}, risks={EASY: 0.9}), Reason.MEANING_CHANGED),
        (Script([SOURCE]), Reason.UNCHANGED),
    ],
)
async def test_an_unsound_rewrite_is_never_delivered(script, reason):
    outcome = await prompt(script)
    assert (outcome.status, outcome.reason, outcome.simplified) == (Status.FAILED, reason, None)


async def test_a_term_to_keep_is_enforced():
    outcome = await prompt(Script([EASY], {EASY: Level.A2}), verdict={"keep": ["bicycles"]})
    assert (outcome.status, outcome.reason) == (Status.FAILED, Reason.TERM_LOST)


async def test_a_simple_source_costs_nothing_and_comes_back_exactly():
    text = " I get up at seven and then I\nwalk to school with my sister. "
    script = Script(otherwise=Level.A1)
    outcome = await prompt(script, text)
    assert (outcome.status, outcome.simplified, outcome.rounds) == (Status.ALREADY_SIMPLE, text, 0)
    assert not script.calls


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("El comité compró más bicicletas porque muchos alumnos las habían pedido.", Reason.NOT_ENGLISH),
        ("the cat and the dog " * 1000, Reason.TOO_LONG),
        ("```\nprint(1)\n```", Reason.NO_PROSE),
        (Record("test", 1, "1", None, unusable=Reason.BROKEN_ROW), Reason.BROKEN_ROW),
    ],
    ids=lambda value: value if isinstance(value, Reason) else "",
)
async def test_unusable_rows_are_skipped(text, reason):
    outcome = await prompt(Script(), text)
    assert (outcome.status, outcome.reason, outcome.simplified) == (Status.SKIPPED, reason, None)


async def test_a_text_past_the_context_is_skipped_not_truncated():
    outcome = await prompt(Script([PromptTooLong()]))
    assert (outcome.status, outcome.reason) == (Status.SKIPPED, Reason.TOO_LONG)


async def test_an_outage_is_not_a_result():
    with pytest.raises(Outage):
        await prompt(Script([Outage("down")]))


async def test_a_failed_part_keeps_its_source_and_the_row_says_so():
    other = SOURCE.replace("45", "12")
    outcome = await prompt(Script([EASY, WRONG], {EASY: Level.A2}), f"# Bikes\n\n{SOURCE}\n\n- {other}\n")
    assert (outcome.status, outcome.reason) == (Status.PARTIAL, Reason.PARTS_MISSED)
    assert outcome.simplified == f"# Bikes\n\n{EASY}\n\n- {other}\n"
    assert [outcome.simplified[part.output_start : part.output_end] for part in outcome.parts] == [
        EASY,
        other,
    ]
    assert [part.outcome.status for part in outcome.parts] == [Status.ON_TARGET, Status.FAILED]
    assert outcome.on_target_share == 0.5


async def test_seeds_follow_the_content_and_the_run_seed():
    async def seed(text, **settings):
        script = Script([EASY])
        await prompt(script, text, **settings)
        return script.requests[0].seed

    assert await seed(SOURCE) == await seed(SOURCE)
    assert len({await seed(SOURCE), await seed(SOURCE, seed=1), await seed(SOURCE.replace("45", "46"))}) == 3


@pytest.mark.parametrize(
    ("verdict", "status"),
    [({}, Status.ON_TARGET), ({"max_risk": 0.1}, Status.FAILED), ({"min_meaning": 0.95}, Status.FAILED)],
)
async def test_the_limits_on_risk_and_meaning_are_the_users(verdict, status):
    assert (
        await prompt(Script([EASY], {EASY: Level.A2}, risks={EASY: 0.2}), verdict=verdict)
    ).status == status


async def test_a_rewrite_that_is_harder_than_its_source_is_not_delivered():
    outcome = await prompt(Script([EASY], {EASY: Level.C2}))
    assert (outcome.status, outcome.reason, outcome.simplified) == (Status.FAILED, Reason.TOO_HARD, None)


async def test_a_lost_number_is_a_fault_but_less_surely_a_false_one_than_a_changed_number():
    outcomes = [await prompt(Script([text]), trace=True) for text in (EASY.replace("45 ", ""), WRONG)]
    lost, changed = (outcome.trace[0]["rounds"][0]["candidates"][0] for outcome in outcomes)
    assert lost["reason"] == changed["reason"] == Reason.NUMBER_CHANGED
    assert 0 < lost["risk"] < changed["risk"] == 1
