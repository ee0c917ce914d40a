"""One complex Kazakh sentence to a training pair: ask, filter, and ask again with the flaw named."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from zlib import crc32

from ..methods.prompts import render_prompt
from ..models.engines.interface import Message, PromptTooLong, Refused, Reply, Request
from .judge import Judge
from .pairs import Pair
from .prompt import kazakh_messages
from .settings import KazakhSettings
from .verdict.filters import Flaw


@dataclass(frozen=True, slots=True)
class PairWriter:
    generate: Callable[[Request], Awaitable[Reply]]
    judge: Judge
    settings: KazakhSettings
    prompts: Mapping[str, str]
    seed: int

    async def write(self, sentence: str) -> Pair:
        pair = Pair()
        for round in range(1, self.settings.max_rounds + 1):
            try:
                reply = await self.generate(self._request(sentence, round, pair))
            except Refused as refusal:
                flaw = Flaw.PROMPT_TOO_LONG if isinstance(refusal, PromptTooLong) else Flaw.REFUSED
                return pair if pair.flaws else Pair(flaws=(flaw,))
            judged = await self.judge(sentence, reply.text, reply.cut_off)
            pair = replace(
                judged,
                flaws=pair.flaws + judged.flaws,
                rounds=round,
                prompt_tokens=pair.prompt_tokens + reply.prompt_tokens,
                completion_tokens=pair.completion_tokens + reply.completion_tokens,
            )
            if pair.kept:
                break
        return pair

    def _request(self, sentence: str, round: int, last: Pair) -> Request:
        language = self.settings.instructions
        *messages, asked = kazakh_messages(sentence, language, self.prompts)
        if last.flaws:
            values = {"flaw": last.flaws[-1], "detail": last.doubt}
            advice = render_prompt(self.prompts, f"kazakh-retry-{language}", values)
            asked = Message(asked.role, f"{advice}\n{asked.content}")
        # A tokenizer with no Kazakh in it spends more than a token on each letter.
        room = 32 + 3 * len(sentence) // 2
        temperature = self.settings.temperature if round > 1 else 0.0
        seed = crc32(f"{self.seed}|{round}|{sentence}".encode()) >> 1
        return Request((*messages, asked), room, temperature, seed)
