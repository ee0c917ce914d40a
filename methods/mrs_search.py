"""One item's MRS candidates. Attempts retrace their steps, so each text is parsed, scored and judged once."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..rules.levels import Rating
from ..rules.outcomes import Fault, Reason
from ..rules.rewriting import candidates, table_with
from ..rules.tokens import Sentence
from .item import Draft, Item, Rejection
from .tools import Tools
from .verdict import judge, reject


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    rating: Rating
    similarity: float
    """To the source, whichever text it was made from."""


class Search:
    def __init__(self, item: Item, tools: Tools, draft: str | None = None) -> None:
        self._item = item
        self._tools = tools
        self._first = {} if draft is None else {draft: "model"}
        self._parsed: dict[str, tuple[Sentence, ...]] = {}
        self._made: dict[tuple[str, int], dict[str, str]] = {}
        self._known: dict[str, Candidate | Fault] = {}

    async def step(self, path: Sequence[str], budget: int, round: int, step: int) -> list[Candidate]:
        """The sound candidates made from the path's last text that are not on the path."""
        made = await self._make(path[-1], budget) | (self._first if step == 1 else {})
        texts = [text for text in made if text not in path]
        if new := [text for text in texts if text not in self._known]:
            await self._score(new)
            described = [{"rules": made[text], **_described(text, self._known[text])} for text in new]
            self._item.notes.append((round, {"step": step, "seed": path[-1], "candidates": described}))
        return [found for text in texts if isinstance(found := self._known[text], Candidate)]

    def scored(self) -> list[Candidate]:
        return [found for found in self._known.values() if isinstance(found, Candidate)]

    async def first_sound(self, ranked: Iterable[Candidate], round: int) -> Draft | None:
        for candidate in ranked:
            verdict = await judge(self._item, self._tools, candidate.text, round)
            if isinstance(verdict, Draft):
                return verdict
            self._known[candidate.text] = verdict.fault
        return None

    def failure(self, round: int) -> Rejection:
        """Why there is nothing to deliver: the first candidate's fault, or that no rule applied."""
        text, found = next(iter(self._known.items()), (self._item.text, Fault(Reason.UNCHANGED)))
        return reject(
            self._item, text, round, found if isinstance(found, Fault) else Fault(Reason.MEANING_CHANGED)
        )

    async def _make(self, text: str, budget: int) -> dict[str, str]:
        if text not in self._parsed:
            self._parsed[text] = await self._tools.parse(text)
        if (text, budget) not in self._made:
            self._made[text, budget] = await asyncio.to_thread(self._apply_rules, text, budget)
        return self._made[text, budget]

    def _apply_rules(self, text: str, budget: int) -> dict[str, str]:
        item, settings = self._item, self._item.settings
        return candidates(
            text,
            self._parsed[text],
            item.target,
            budget=budget,
            part_budget=max(settings.mrs.least_part_budget, budget - settings.mrs.part_budget_drop),
            table=table_with(settings.substitutions),
            keep=item.keep,
        )

    async def _score(self, texts: Sequence[str]) -> None:
        """The guards go first: they cost little, and a text that fails one would spoil every later step."""
        item, tools = self._item, self._tools
        faults = await asyncio.gather(*(tools.guard(item.text, text, item.keep) for text in texts))
        sound = [text for text, fault in zip(texts, faults, strict=True) if not fault]
        ratings, similarities = await asyncio.gather(
            asyncio.gather(*map(tools.level, sound)),
            asyncio.gather(*(tools.meaning(item.text, text) for text in sound)),
        )
        self._known |= {text: fault for text, fault in zip(texts, faults, strict=True) if fault}
        self._known |= dict(zip(sound, map(Candidate, sound, ratings, similarities), strict=True))


def _described(text: str, found: Candidate | Fault) -> dict[str, object]:
    if isinstance(found, Fault):
        return {"text": text, "reason": found.reason, "detail": found.detail}
    rating = found.rating
    return {"text": text, "cefr": rating.level.name, "cefr_score": rating.score, "meaning": found.similarity}
