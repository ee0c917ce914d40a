"""MRS: rewrite by rules in steps, and retry with a looser similarity floor (Huynh and Cao, 2025)."""

from ..rules.cleaning import clean_reply
from ..rules.outcomes import Fault, Reason
from .item import Draft, Item, Verdict
from .mrs_search import Candidate, Search
from .prompt import ask_once
from .tools import Tools
from .verdict import reject


async def mrs_rule(item: Item, tools: Tools) -> Verdict:
    return await _attempts(item, Search(item, tools))


async def mrs_joint(item: Item, tools: Tools) -> Verdict:
    reply = await ask_once(item, tools)
    draft = " ".join(clean_reply(reply.text, item.text).split())
    if reply.cut_off:
        reject(item, draft, 1, Fault(Reason.INCOMPLETE))
    return await _attempts(item, Search(item, tools, None if reply.cut_off else draft))


async def _attempts(item: Item, search: Search) -> Verdict:
    settings = item.settings.mrs
    rounds = item.max_rounds or settings.max_rounds
    for retry in range(rounds):
        floor = round(max(settings.least_floor, settings.floor - retry * settings.floor_drop), 6)
        steps = settings.steps + retry * settings.extra_steps
        if accepted := await _attempt(item, search, retry + 1, floor, steps):
            return accepted
    return await _nearest(item, search, rounds)


async def _attempt(item: Item, search: Search, round: int, floor: float, steps: int) -> Draft | None:
    settings = item.settings.mrs

    def is_hit(candidate: Candidate) -> bool:
        return candidate.rating.level == item.target

    def score(candidate: Candidate) -> float:
        return settings.hit_weight * is_hit(candidate) + settings.similarity_weight * candidate.similarity

    path = [item.text]
    for step in range(1, steps + 1):
        budget = max(settings.least_budget, settings.budget - settings.budget_drop * step)
        ranked = sorted(await search.step(path, budget, round, step), key=score, reverse=True)
        passing = [candidate for candidate in ranked if is_hit(candidate) and candidate.similarity >= floor]
        if accepted := await search.first_sound(passing, round):
            return accepted
        if seed := next((candidate for candidate in ranked if candidate not in passing), None):
            path.append(seed.text)
        elif not ranked and budget == settings.least_budget:
            break  # nothing new, and no tighter budget that could make something new
    return None


async def _nearest(item: Item, search: Search, round: int) -> Verdict:
    """The fill: of all the candidates that keep the meaning, the one closest to the target."""

    def distance(candidate: Candidate) -> tuple[int, bool, float]:
        level, score = candidate.rating.level, candidate.rating.score
        closeness = -candidate.similarity if level <= item.target else score
        return abs(level - item.target), level > item.target, closeness

    faithful = [c for c in search.scored() if c.similarity >= item.settings.mrs.least_floor]
    return await search.first_sound(sorted(faithful, key=distance), round) or search.failure(round)
