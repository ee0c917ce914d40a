"""Rows that bring their own rewrite."""

import pytest
from levelmill.corpus.records import Record
from levelmill.methods.checking import Checking
from levelmill.methods.settings import MethodSettings
from levelmill.rules.levels import Level
from levelmill.rules.outcomes import Reason, Status
from support.documents import EASY, SIMPLE, SOUND, Levelled

DOUBTED = "The group bought 45 more bikes because many pupils had paid for them."
POOL = "The committee will commence repairs to the swimming pool on Monday."
EASY_POOL = "The group will start repairs to the swimming pool on Monday."


async def checked(source, rewrite):
    script = Levelled(risks={EASY: 0.2, EASY_POOL: 0.1, DOUBTED: 0.9})
    work = Checking(script.tools(), MethodSettings(), [Level.A2], 8)
    (result,) = await work.process(Record("test", 1, "1", source, rewrite=rewrite))
    assert not script.calls
    return result.outcome


async def test_a_sound_rewrite_is_cleaned_and_keeps_its_lines():
    listed = EASY.replace(" because", "\nbecause")
    outcome = await checked(SOUND, f"Here is the simplified text:\n\n{listed}")
    assert (outcome.status, outcome.simplified, outcome.rejected_text) == (Status.ON_TARGET, listed, None)
    assert (outcome.risk, outcome.doubt, outcome.rounds) == (0.2, EASY, 1)


@pytest.mark.parametrize(
    ("rewrite", "reason", "risk"),
    [
        (DOUBTED, Reason.MEANING_CHANGED, 0.9),
        (EASY.replace("45", "54"), Reason.NUMBER_CHANGED, 1),
        (f"{SOUND}\n", Reason.UNCHANGED, 0),
        (f"<think>{EASY}", Reason.EMPTY_REPLY, 1),
        (f"{EASY} " * 500, Reason.CONTENT_ADDED, 1),
    ],
    ids=lambda value: value if isinstance(value, Reason) else "",
)
async def test_a_failed_row_has_its_risk_and_its_text_as_it_came(rewrite, reason, risk):
    outcome = await checked(SOUND, rewrite)
    assert (outcome.status, outcome.reason, outcome.simplified) == (Status.FAILED, reason, None)
    assert (outcome.risk, outcome.rejected_text) == (risk, rewrite)


@pytest.mark.parametrize(
    ("rewrite", "status"),
    [
        (SIMPLE, Status.ALREADY_SIMPLE),
        ("I get up at seven. I walk to school.", Status.ON_TARGET),
        (SIMPLE.replace("seven", "eight"), Status.FAILED),
    ],
)
async def test_a_simple_source_does_not_excuse_its_rewrite(rewrite, status):
    outcome = await checked(SIMPLE, rewrite)
    assert (outcome.status, outcome.simplified or outcome.rejected_text) == (status, rewrite)


async def test_a_sound_document_comes_back_as_it_was_written():
    page = f"# News\n\n{{}}\n\n{SIMPLE}\n\n- {{}}\n".format
    outcome = await checked(page(SOUND, POOL), page(EASY, EASY_POOL))
    assert (outcome.status, outcome.rejected_text) == (Status.ON_TARGET, None)
    assert (outcome.simplified, len(outcome.parts)) == (page(EASY, EASY_POOL), 3)


@pytest.mark.parametrize(
    ("first", "reason", "risk"), [(DOUBTED, Reason.MEANING_CHANGED, 0.91), (None, Reason.CONTENT_DROPPED, 1)]
)
async def test_a_false_or_missing_paragraph_keeps_its_source_and_counts_in_the_risk(first, reason, risk):
    rewrite = f"{first or ''}\n\n{EASY_POOL}"
    outcome = await checked(f"{SOUND}\n\n{POOL}", rewrite)
    assert (outcome.status, outcome.simplified) == (Status.PARTIAL, f"{SOUND}\n\n{EASY_POOL}")
    assert (outcome.risk, outcome.doubt, outcome.rejected_text) == (
        pytest.approx(risk),
        first or SOUND,
        rewrite,
    )
    assert [(part.outcome.reason, part.outcome.rejected_text) for part in outcome.parts] == [
        (reason, first),
        (None, None),
    ]


async def test_a_changed_table_is_not_delivered():
    page = "{}\n\n| day | the pool is |\n|---|---|\n| Monday | {} |".format
    outcome = await checked(page(POOL, "open"), page(EASY_POOL, "shut"))
    assert (outcome.status, outcome.simplified, outcome.risk) == (Status.PARTIAL, page(EASY_POOL, "open"), 1)
