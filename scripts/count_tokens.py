"""Tokens in one round of `ladder`, for the sizing table in docs/clusters.md.

The prompts are the real ones. The replies are those that the TSAR 2025 systems submitted, taken in turn.
"""

import argparse
import asyncio
import json
import os
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from levelmill.models.hub import locate
from levelmill.rules.levels import Level
from tokenizers import Tokenizer

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.scripted import Script

_MARKERS_PER_MESSAGE = 5  # in ChatML


def read(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


async def main(data: Path, model: str) -> None:
    tokenizer = Tokenizer.from_file(str(locate(model, "--model").folder / "tokenizer.json"))
    replies, counts = defaultdict(list), defaultdict(list)
    for row in read(data / "tsar/systems.jsonl"):
        replies[row["text_id"]].append(row["simplified"])
    for number, row in enumerate(read(data / "tsar/test.jsonl")):
        reply = replies[row["text_id"]][number % len(replies[row["text_id"]])]
        script = Script(replies=[reply, reply])  # it rates every text C1, so there is a second round
        settings = {"ladder": {"unit": "paragraph"}, "max_rounds": 2}
        await script.simplify(row["original"], Level.parse(row["target_cefr"]), **settings)
        for name, request in zip(("first prompt", "later prompt"), script.requests, strict=False):
            lengths = (len(tokenizer.encode(message.content).ids) for message in request.messages)
            counts[name].append(sum(length + _MARKERS_PER_MESSAGE for length in lengths))
        counts["source"].append(len(tokenizer.encode(row["original"]).ids))
        counts["reply"].append(len(tokenizer.encode(reply).ids))
    for name, tokens in counts.items():
        print(f"{name}: {mean(tokens):.0f} tokens, over {len(tokens)} items")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("LEVELMILL_DATA", "public-data"))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    options = parser.parse_args()
    asyncio.run(main(options.data, options.model))
