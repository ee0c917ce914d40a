import asyncio
from dataclasses import replace

import pytest
from levelmill.methods import mrs_search
from levelmill.methods.catalogue import find_method
from levelmill.models.engines.interface import Reply
from levelmill.rules.levels import Level
from levelmill.rules.outcomes import Reason, Status
from support.scripted import Script

SOURCE = "We purchased numerous boats in the town last year, and they were in the water by the end of May."
WORDS = SOURCE.replace("purchased numerous", "bought many")
SPLIT = SOURCE.replace(", and they", ". They")
BOTH = WORDS.replace(", and they", ". They")
DRAFT = "We bought many boats in the town last year. By the end of May they were in the water."


def steps(outcome):
    return [(r["round"], step) for r in outcome.trace[0]["rounds"] for step in r["steps"]]


async def test_mrs_rule_calls_no_language_model():
    script = Script(levels={WORDS: Level.A2})
    outcome = await script.simplify(SOURCE, method="mrs-rule")
    assert (outcome.status, outcome.simplified, outcome.rounds) == (Status.ON_TARGET, WORDS, 1)
    assert script.calls == []
    assert find_method("mrs-rule").roles == ()


async def test_the_best_candidate_seeds_the_next_step_and_the_budget_tightens():
    outcome = await Script(levels={BOTH: Level.A2}).simplify(SOURCE, method="mrs-rule", trace=True)
    assert outcome.simplified == BOTH
    (_, first), *_, (_, last) = steps(outcome)
    assert (first["step"], first["seed"], first["candidates"][0]["text"]) == (1, SOURCE, WORDS)
    # The sentence has 20 words, and step 3 is the first to allow its parts fewer: 28 - 2 * 3 - 4.
    assert (last["step"], last["seed"]) == (3, WORDS)
    scored = {"rules": "split", "text": BOTH, "cefr": "A2", "cefr_score": 1.0, "meaning": 0.9}
    assert scored in last["candidates"]


@pytest.mark.parametrize(("similarity", "attempt"), [(0.88, 1), (0.87, 2), (0.85, 2), (0.8, 4), (0.72, 7)])
async def test_each_retry_lowers_the_floor(similarity, attempt):
    script = Script(levels={WORDS: Level.A2}, meanings={WORDS: similarity})
    outcome = await script.simplify(SOURCE, method="mrs-rule")
    assert (outcome.simplified, outcome.rounds) == (WORDS, attempt)


async def test_each_retry_allows_more_steps():
    script = Script(levels={BOTH: Level.A2})
    outcome = await script.simplify(SOURCE, method="mrs-rule", mrs={"steps": 1, "extra_steps": 1})
    assert (outcome.simplified, outcome.rounds) == (BOTH, 3)


@pytest.mark.parametrize(("max_rounds", "rounds"), [(None, 7), (2, 2)])
async def test_the_fill_is_the_nearest_candidate_that_keeps_the_meaning(max_rounds, rounds):
    script = Script(levels={WORDS: Level.B1, BOTH: Level.A2}, meanings={BOTH: 0.71})
    outcome = await script.simplify(SOURCE, method="mrs-rule", max_rounds=max_rounds)
    assert (outcome.status, outcome.simplified, outcome.rounds) == (Status.NEAREST, WORDS, rounds)


async def test_no_text_is_scored_twice_and_the_search_stops_when_nothing_is_new(monkeypatch):
    budgets, real = [], mrs_search.Search.step

    def step(self, path, budget, round, step):
        budgets.append(budget)
        return real(self, path, budget, round, step)

    monkeypatch.setattr(mrs_search.Search, "step", step)
    script = Script()
    outcome = await script.simplify(SOURCE, method="mrs-rule")
    script.rated.remove(outcome.simplified)  # the verdict's own look at it
    assert len(script.rated) == len(set(script.rated))
    assert budgets == [26, 24, 22, 20, 18, 16, 14, 12] + [26, 24, 22, 20, 18, 16, 14, 12, 10, 8] * 6


async def test_a_steps_candidates_are_scored_together():
    waiting, most = set(), []

    class Watching(Script):
        def tools(self):
            return replace(super().tools(), level=self.level)

        async def level(self, text):
            waiting.add(text)
            await asyncio.sleep(0)
            most.append(set(waiting))
            waiting.discard(text)
            return await self._level(text)

    await Watching().simplify(SOURCE, method="mrs-rule", mrs={"budget": 10})
    assert any({WORDS, SPLIT, BOTH} <= together for together in most)


async def test_a_candidate_that_the_verdict_rejects_gives_way_to_the_next():
    script = Script(levels={WORDS: Level.A2, BOTH: Level.A2}, meanings={WORDS: 0.89, BOTH: 0.95})
    outcome = await script.simplify(SOURCE, method="mrs-rule", verdict={"min_meaning": 0.9})
    assert (outcome.simplified, outcome.rounds) == (BOTH, 1)


async def test_a_text_that_no_rule_changes_fails():
    outcome = await Script().simplify("The photon has no mass at rest.", method="mrs-rule")
    assert (outcome.status, outcome.reason) == (Status.FAILED, Reason.UNCHANGED)


async def test_a_users_table_is_used():
    easy = "The bit has no mass at rest."
    own = {"noun": {"photon": "bit"}}
    outcome = await Script().simplify("The photon has no mass at rest.", method="mrs-rule", substitutions=own)
    assert outcome.simplified == easy


async def test_mrs_joint_asks_once_and_puts_the_draft_in_the_first_step():
    script = Script([DRAFT], {DRAFT: Level.A2}, {DRAFT: 0.8})
    outcome = await script.simplify(SOURCE, method="mrs-joint", trace=True)
    assert (outcome.simplified, outcome.rounds, len(script.calls)) == (DRAFT, 4, 1)
    assert {"replace", "model"} <= {c["rules"] for c in steps(outcome)[0][1]["candidates"]}


@pytest.mark.parametrize("reply", [Reply(DRAFT, 10, 5, cut_off=True), DRAFT.replace("May", "June"), ""])
async def test_mrs_joint_falls_back_on_the_rules_when_its_draft_is_unsound(reply):
    script = Script([reply], {SOURCE: Level.C1}, otherwise=Level.A2)
    assert (await script.simplify(SOURCE, method="mrs-joint")).simplified == WORDS
