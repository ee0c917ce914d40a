"""The verdict on one reply: clean it, apply the rules, and then ask the meaning model."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..rules.cleaning import clean_reply
from .pairs import Pair
from .repair import repair
from .settings import FilterSettings
from .verdict.filters import Check, Flaw

_LABEL = re.compile(
    r"(?:(?:міне,? )?(?:жеңілдетілген|ықшамдалған|қарапайым)[ \w]{0,30}|жауап|жауабы):\s*", re.I
)


@dataclass(frozen=True, slots=True)
class Judge:
    check: Callable[[str, str], Awaitable[Check]]
    meaning: Callable[[str, str], Awaitable[float]]
    settings: FilterSettings

    async def __call__(self, sentence: str, reply: str, cut_off: bool = False) -> Pair:
        """The encoder costs far more than the rules, so it sees only what they pass."""
        text, meaning = cleaned(reply, sentence), None
        check = await self.check(sentence, text)
        if cut_off and not check.flaw:
            check = Check(Flaw.TRUNCATED)
        if not check.flaw and (meaning := await self.meaning(sentence, text)) < self.settings.min_meaning:
            check = Check(Flaw.MEANING_CHANGED, gain=check.gain)
        flaws = (check.flaw,) if check.flaw else ()
        return Pair(text, not flaws, flaws, meaning, check.gain, check.risk, check.detail)


def cleaned(reply: str, sentence: str) -> str:
    text = clean_reply(repair(reply), sentence)
    if (label := _LABEL.match(text)) and ":" not in sentence[: 2 * label.end()]:
        text = clean_reply(text[label.end() :], sentence)
    return " ".join(text.split())
