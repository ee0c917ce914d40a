"""One complex Kazakh sentence to a training pair: ask, filter, and ask again with the flaw named."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from zlib import crc32

from ..methods.prompts import render_prompt
from ..models.engines.interface import Message, PromptTooLong, Reply, Request
from ..rules.cleaning import clean_reply
from .pairs import Pair
from .prompt import kazakh_messages
from .repair import repair
from .settings import KazakhSettings
from .verdict.filters import Check, Flaw

_LABEL = re.compile(
    r"(?:(?:міне,? )?(?:жеңілдетілген|ықшамдалған|қарапайым)[ \w]{0,30}|жауап|жауабы):\s*", re.I
)


@dataclass(frozen=True, slots=True)
class PairWriter:
    generate: Callable[[Request], Awaitable[Reply]]
    check: Callable[[str, str], Awaitable[Check]]
    meaning: Callable[[str, str], Awaitable[float]]
    settings: KazakhSettings
    prompts: Mapping[str, str]
    seed: int

    async def write(self, sentence: str) -> Pair:
        pair, check = Pair(), Check()
        for round in range(1, self.settings.max_rounds + 1):
            try:
                reply = await self.generate(self._request(sentence, round, check))
            except PromptTooLong:
                return pair if pair.flaws else Pair(flaws=(Flaw.PROMPT_TOO_LONG,))
            text = cleaned(reply.text, sentence)
            check, meaning = await self._judge(sentence, text, reply.cut_off)
            pair = Pair(
                text=text,
                kept=check.flaw is None,
                flaws=(*pair.flaws, check.flaw) if check.flaw else pair.flaws,
                meaning=meaning,
                gain=check.gain,
                rounds=round,
                prompt_tokens=pair.prompt_tokens + reply.prompt_tokens,
                completion_tokens=pair.completion_tokens + reply.completion_tokens,
            )
            if pair.kept:
                break
        return pair

    def _request(self, sentence: str, round: int, last: Check) -> Request:
        language = self.settings.instructions
        *messages, asked = kazakh_messages(sentence, language, self.prompts)
        if last.flaw:
            values = {"flaw": last.flaw, "detail": last.detail}
            advice = render_prompt(self.prompts, f"kazakh-retry-{language}", values)
            asked = Message(asked.role, f"{advice}\n{asked.content}")
        # A tokenizer with no Kazakh in it spends more than a token on each letter.
        room = 32 + 3 * len(sentence) // 2
        temperature = self.settings.temperature if round > 1 else 0.0
        seed = crc32(f"{self.seed}|{round}|{sentence}".encode()) >> 1
        return Request((*messages, asked), room, temperature, seed)

    async def _judge(self, sentence: str, text: str, cut_off: bool) -> tuple[Check, float | None]:
        """The encoder costs far more than the rules, so it sees only what they pass."""
        check = await self.check(sentence, text)
        if check.flaw or cut_off:
            return replace(check, flaw=check.flaw or Flaw.TRUNCATED), None
        meaning = await self.meaning(sentence, text)
        close = meaning >= self.settings.filters.min_meaning
        return check if close else replace(check, flaw=Flaw.MEANING_CHANGED), meaning


def cleaned(reply: str, sentence: str) -> str:
    text = clean_reply(repair(reply), sentence)
    if (label := _LABEL.match(text)) and ":" not in sentence[: 2 * label.end()]:
        text = clean_reply(text[label.end() :], sentence)
    return " ".join(text.split())
