"""Paragraphs per CPU-second of the `cpu` engine, beside llama.cpp's server with parallel slots, in one run.

    benchmark_engine.py LLAMA_SERVER MODEL.gguf

Both get `ladder`'s first request for the same TSAR trial items, all at once, with the same threads, and
decode greedily. Loading is not timed, and nor is a first request to each slot, which reads the examples.
Build the server for this processor: conda-forge's is far slower.
"""

import argparse
import asyncio
import json
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from harness import DATA, cpu_seconds, read_items, records_of
from levelmill.actors.crew import open_pools
from levelmill.jobs.pools import scoring_pools
from levelmill.jobs.settings import Settings, load_settings
from levelmill.jobs.simplify import make_simplifier
from levelmill.models.engines import EngineSettings, open_engine
from levelmill.models.engines.interface import Reply, Request


async def first_requests(settings: Settings, count: int) -> list[Request]:
    requests = []

    async def note(operation: str, request: Request) -> Reply:
        requests.append(request)
        return Reply("", 0, 0)

    items = [item for item in read_items(DATA / "tsar/trial.jsonl") if item["target_cefr"] == "a2"]
    async with open_pools(scoring_pools(settings), settings.cluster) as pools:
        work = make_simplifier(settings, pools | {"writer": note})
        for record in records_of(items):
            await work.process(record)
    return requests[:count]


async def time_engine(
    name: str, settings: EngineSettings, requests: Sequence[Request], options: argparse.Namespace
) -> float:
    slots, folder = options.slots, options.folder
    engine = await open_engine(settings)
    try:
        await asyncio.gather(*(engine.generate(replace(requests[-1], max_tokens=2)) for _ in range(slots)))
        spent = cpu_seconds()
        replies = await asyncio.gather(*map(engine.generate, requests[:-1]))
        spent = (cpu_seconds() - spent) / len(replies)
    finally:
        await engine.close()
    pairs = [
        [request.messages[-1].content, reply.text] for request, reply in zip(requests, replies, strict=False)
    ]
    (folder / f"{name}.json").write_text(json.dumps(pairs, indent=1))
    tokens = sum(reply.completion_tokens for reply in replies) / len(replies)
    print(f"{name}: {spent:.1f} CPU-seconds and {tokens:.0f} output tokens a paragraph", flush=True)
    return spent


@contextmanager
def llama_server(options: argparse.Namespace) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = {"-m": options.gguf, "-t": options.threads, "-np": options.slots, "-c": 1280 * options.slots}
    flags |= {"--host": "127.0.0.1", "--port": port}
    command = [options.server, "--offline", *(str(part) for pair in flags.items() for part in pair)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("server")
    parser.add_argument("gguf")
    parser.add_argument("--paragraphs", type=int, default=16)
    parser.add_argument("--slots", type=int, default=4)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--folder", type=Path, default=Path("build/benchmark-engine"), help="for the replies")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    settings = load_settings({"preset": "cpu", "max_rounds": 1}, {"engine": {"threads": options.threads}})
    requests = asyncio.run(first_requests(settings, options.paragraphs + 1))
    ours = asyncio.run(time_engine("levelmill", settings.engine, requests, options))
    with llama_server(options) as url:
        served = EngineSettings(kind="endpoint", endpoint=url, timeout=3600, concurrency=options.slots)
        theirs = asyncio.run(time_engine("llama.cpp", served, requests, options))
    print(f"ratio: {theirs / ours:.2f}")


if __name__ == "__main__":
    main()
