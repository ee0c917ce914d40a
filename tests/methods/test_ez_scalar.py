import asyncio

import pytest
from levelmill.methods.ez_scalar_votes import read_vote
from levelmill.methods.tools import Role
from levelmill.models.engines.interface import PromptTooLong
from levelmill.rules.levels import Level
from levelmill.rules.outcomes import Reason, Status
from support.scripted import Script

ONE, TWO, REFEREE = Role
SOURCE = "The committee purchased 45 additional bicycles because numerous pupils had requested them."
DRAFTS = {
    ONE: "The committee bought 45 more bicycles because numerous pupils had asked for them.",
    TWO: "The committee bought 45 additional bicycles because many pupils had asked for them.",
}
REVISIONS = {
    ONE: "The group bought 45 more bikes because many pupils had asked for them.",
    TWO: "The group got 45 more bikes because many children had asked for them.",
}
WRONG = REVISIONS[ONE].replace("45", "54")
STEPS = {"Rewrite this": "draft", "Do not rewrite": "critique", "Revise": "revise", "Which version": "vote"}


def step_of(request):
    return next(step for words, step in STEPS.items() if words in request.messages[-1].content)


class Panel(Script):
    """A vote is a role, for that role's revision under whichever letter it has, or else a reply."""

    def __init__(self, *votes, drafts=DRAFTS, revisions=REVISIONS, **options):
        super().__init__(self.answer, {SOURCE: Level.C1}, otherwise=Level.A2, **options)
        critiques = {role: f"Remarks by the {role}." for role in Role}
        votes = dict(zip(Role, votes, strict=False))
        self.answers = {"draft": drafts, "critique": critiques, "revise": revisions, "vote": votes}

    def answer(self, role, request):
        answer = self.answers[step_of(request)][role]
        if isinstance(answer, Role):
            return "Choice: " + ("A" if f"A: {REVISIONS[answer]}" in request.messages[0].content else "B")
        return answer

    async def _generate(self, role, request):
        reply = await super()._generate(role, request)
        self.calls.append(None)
        await asyncio.sleep(0)
        self.most_at_once = max(getattr(self, "most_at_once", 0), self.calls.count(None))
        self.calls.remove(None)
        return reply

    def prompt(self, role, step):
        (text,) = [r.messages[0].content for by, r in self.calls if (by, step_of(r)) == (role, step)]
        return text

    def run(self, method="ez-scalar", **settings):
        return self.simplify(SOURCE, method=method, **settings)


async def test_the_order_of_calls_and_no_referee_on_agreement():
    panel = Panel(TWO, TWO)
    outcome = await panel.run()
    assert (outcome.status, outcome.simplified, outcome.rounds) == (Status.ON_TARGET, REVISIONS[TWO], 2)
    expected = [step for step in STEPS.values() for _ in range(2)]
    assert [step_of(request) for request in panel.requests] == expected
    assert panel.most_at_once == 2
    assert all(SOURCE in request.messages[0].content for request in panel.requests)
    for author, critic in ((ONE, TWO), (TWO, ONE)):
        assert DRAFTS[author] in panel.prompt(critic, "critique")
        assert DRAFTS[author] in panel.prompt(author, "revise")
        assert f"Remarks by the {critic}." in panel.prompt(author, "revise")


@pytest.mark.parametrize("ruling", [ONE, TWO])
@pytest.mark.parametrize("votes", [(ONE, TWO), (ONE, "Both are good."), ("", "")])
async def test_the_referee_decides_unless_two_readable_votes_agree(votes, ruling):
    panel = Panel(*votes, ruling)
    assert (await panel.run()).simplified == REVISIONS[ruling]
    assert [role for role, _ in panel.calls[8:]] == [REFEREE]


@pytest.mark.parametrize("seed", range(4))
async def test_unreadable_votes_never_count_as_a(seed):
    assert (await Panel("Hm.", TWO, "Hm.").run(seed=seed)).simplified == REVISIONS[TWO]
    outcome = await Panel("Hm.", "Hm.", "Hm.", meanings={REVISIONS[TWO]: 0.99}).run(seed=seed, trace=True)
    assert outcome.simplified == REVISIONS[TWO]
    assert [note["vote"] for note in outcome.trace[0]["rounds"][1]["steps"]] == [None] * 3


async def test_the_seed_shuffles_which_version_is_a():
    first, again = [[(await Panel("A", "A").run(seed=n)).simplified for n in range(6)] for _ in range(2)]
    assert first == again
    assert set(first) == set(REVISIONS.values())


@pytest.mark.parametrize("revision", [WRONG, PromptTooLong()])
async def test_a_sound_draft_outlives_its_failed_revision_and_needs_no_vote(revision):
    panel = Panel(drafts=DRAFTS | {TWO: WRONG}, revisions={ONE: revision, TWO: WRONG})
    assert (await panel.run()).simplified == DRAFTS[ONE]
    assert len(panel.calls) == 6


async def test_with_no_sound_version_the_row_fails():
    wrong = dict.fromkeys(DRAFTS, WRONG)
    outcome = await Panel(drafts=wrong, revisions=wrong).run()
    assert (outcome.status, outcome.reason) == (Status.FAILED, Reason.NUMBER_CHANGED)


async def test_lex_names_each_drafts_own_hard_words_before_the_revision():
    plain, lex = Panel(ONE, ONE), Panel(ONE, ONE)
    await plain.run()
    await lex.run("ez-scalar-lex")
    for role in DRAFTS:
        before, after = (set(panel.prompt(role, "revise").splitlines()) for panel in (plain, lex))
        (added,) = after - before
        assert ("pupils" in added, "numerous" in added, "bought" in added) == (True, role == ONE, False)
    assert lex.requests[:4] == plain.requests[:4]


@pytest.mark.parametrize(
    ("reply", "vote"),
    [
        ("B", 1),
        ("**A**", 0),
        ("B. It is simpler.", 1),
        ("Version A is long.\nChoice: B", 1),
        ("Choice: Version A", 0),
        ("Version B is better because version A is long.", 1),
        ("The better version is A because it is short.", 0),
        ("<think>Choice: A</think>B", 1),
        ("I would not choose A.", None),
        ("A learner would like both.", None),
        ("Answer: A simple text is best.", None),
        ("Choice: A or B", None),
        ("Choice: A2", None),
        ("Version A: The group bought", None),
        ("Choice: A\nChoice: B", None),
        ("", None),
    ],
)
def test_reading_a_vote(reply, vote):
    assert read_vote(reply) == vote
