"""Output tokens per second of the `cpu` engine, against batched `generate` in transformers.

Both sides get the same model, prompt tokens, reply limits and threads, and decode greedily. Loading is not
timed; reading the shared examples is. The prompts are TSAR's trial paragraphs, whole and by the sentence.
"""

import argparse
import asyncio
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from levelmill.models.engines import EngineSettings, open_engine
from levelmill.models.engines.chat import ChatFormat
from levelmill.models.engines.ctranslate2.engine import available_cores
from levelmill.models.engines.interface import Message, Request
from levelmill.models.hub import locate

INSTRUCTION = Message("system", "Rewrite the user's text in simple English. Keep every fact.")
EXAMPLES = {
    "The municipality has postponed the renovation of the library owing to a substantial shortfall in "
    "funding.": "The town will repair the library later, because it does not have enough money.",
    "Having exhausted their provisions, the climbers abandoned the ascent approximately 300 metres below "
    "the summit.": "The climbers had no food left. They stopped about 300 metres below the top.",
    "Residents are urged to conserve water, as reservoirs have declined to unprecedented levels since "
    "April.": "People should save water. Since April, the lakes have been lower than ever before.",
    "Although the vaccine proved effective in trials, its distribution was hampered by inadequate "
    "refrigeration.": "The vaccine worked in tests. But it was hard to deliver without enough fridges.",
    "The novelist, who had previously been employed as a translator, attributes her success to "
    "perseverance.": "The writer was a translator before. She says she did well because she kept trying.",
    "Passengers whose flights are cancelled are entitled to reimbursement within seven days of "
    "submitting a claim.": "If your flight is cancelled, ask for your money. You get it in seven days.",
}


@dataclass
class Timing:
    tokens: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0


def workloads(data: Path, size: int) -> dict[str, list[Request]]:
    lines = (data / "tsar" / "trial.jsonl").read_text(encoding="utf-8").splitlines()
    paragraphs = list(dict.fromkeys(json.loads(line)["original"] for line in lines))
    sentences = [sentence for paragraph in paragraphs for sentence in re.split(r"(?<=\.) ", paragraph)]
    shots = [INSTRUCTION]
    for hard, easy in EXAMPLES.items():
        shots += [Message("user", hard), Message("assistant", easy)]
    return {
        "sentences": [
            Request((*shots, Message("user", each)), 30, shared=len(shots)) for each in sentences[:size]
        ],
        "paragraphs": [Request((INSTRUCTION, Message("user", each)), 64) for each in paragraphs[:size]],
    }


@contextmanager
def timed() -> Iterator[Timing]:
    def cpu_seconds() -> float:
        return sum(sum(each.cpu_times()[:2]) for each in (psutil.Process(), *psutil.Process().children()))

    timing, wall, cpu = Timing(), time.perf_counter(), cpu_seconds()
    yield timing
    timing.seconds, timing.cpu_seconds = time.perf_counter() - wall, cpu_seconds() - cpu


async def time_engine(settings: EngineSettings, requests: list[Request]) -> Timing:
    engine = await open_engine(settings)
    try:
        with timed() as timing:
            replies = await asyncio.gather(*map(engine.generate, requests))
    finally:
        await engine.close()
    timing.tokens = sum(reply.completion_tokens for reply in replies)
    return timing


def time_transformers(settings: EngineSettings, requests: list[Request]) -> Timing:
    """One batch in float32: bfloat16 is slower on a CPU that has no instructions for it."""
    import torch
    from transformers import AutoModelForCausalLM

    torch.set_num_threads(settings.threads)
    folder = locate(settings.model, "--model").folder
    chat = ChatFormat(folder, settings.context)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    prompts = [chat.prompt(request).tokens for request in requests]
    width, pad = max(map(len, prompts)), chat.end_tokens[0]
    with timed() as timing, torch.inference_mode():
        written = model.generate(
            torch.tensor([[pad] * (width - len(each)) + each for each in prompts]),
            attention_mask=torch.tensor([[0] * (width - len(each)) + [1] * len(each) for each in prompts]),
            max_new_tokens=requests[0].max_tokens,
            do_sample=False,
            eos_token_id=chat.end_tokens,
            pad_token_id=pad,
        )
    for reply in written[:, width:].tolist():
        timing.tokens += next((n for n, token in enumerate(reply, 1) if token in chat.end_tokens), len(reply))
    return timing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("LEVELMILL_DATA"))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--threads", type=int, default=available_cores())
    parser.add_argument("--requests", type=int, default=8, help="of each kind, all sent at once")
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("give the folder of public data sets, or set LEVELMILL_DATA")
    settings = EngineSettings(model=arguments.model, threads=arguments.threads)
    for name, requests in workloads(arguments.data, arguments.requests).items():
        ours, theirs = asyncio.run(time_engine(settings, requests)), time_transformers(settings, requests)
        for side, timing in (("levelmill", ours), ("transformers", theirs)):
            rates = timing.tokens / timing.seconds, timing.tokens / timing.cpu_seconds
            print(f"{name:11}{side:13}{timing.tokens:5} tokens {rates[0]:6.1f} /s {rates[1]:6.1f} /CPU-s")
        share = ours.tokens / theirs.tokens
        ratios = share * theirs.seconds / ours.seconds, share * theirs.cpu_seconds / ours.cpu_seconds
        print(f"{name:11}{'ratio':25} {ratios[0]:6.2f}x   {ratios[1]:6.2f}x", flush=True)


if __name__ == "__main__":
    main()
