"""The same SIMULATED engines and the same loop under levelmill, Ray Data and datatrove.

python scripts/benchmark_peers.py levelmill      with a scoring pool, and commits to SeaweedFS (`weed`)
python scripts/benchmark_peers.py ray-data       needs ray[data]
python scripts/benchmark_peers.py datatrove      in any environment with datatrove, aiofiles, aiosqlite, httpx

Each has six engines' worth of slots. Times run from the first request to the last reply.
"""

import argparse
import asyncio
import json
import os
import threading
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from simulation import MAX_ROUNDS, Slots, accepted, usage

SLOTS = 16


def levelmill(folder: Path, rows: int, latency: float) -> None:
    from levelmill.jobs.driver import work_through
    from simulated_job import planned_run, rounds_job

    # isort: split
    from support.seaweed import seaweed_server

    os.environ |= {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
    }
    with TemporaryDirectory() as volumes, seaweed_server(volumes, "corpus") as store:
        os.environ["AWS_ENDPOINT_URL"] = store
        run = planned_run(folder, rows, 100, "s3://corpus/run")
        work_through(run, rounds_job(folder, "local", 1, MAX_ROUNDS * SLOTS, latency))


class Stage:
    """As in Ray Data's own LLM stages: an async actor that owns an engine, with several batches in flight."""

    def __init__(self, folder: Path, latency: float, round: int) -> None:
        self._engine, self._round = Slots(SLOTS, latency, folder), round

    async def __call__(self, batch: dict[str, Any]) -> Any:
        async def step(item: int, done: bool) -> bool:
            return done or accepted(await self._engine.generate(int(item), self._round))

        before = batch.get("done", [False] * len(batch["id"]))
        yield {"id": batch["id"], "done": await asyncio.gather(*map(step, batch["id"], before))}


def ray_data(folder: Path, rows: int, latency: float) -> None:
    from levelmill.actors.session import prepare_for_ray

    # isort: split
    import simulated_job  # noqa: F401  (for its paths)
    from support.cluster import ray_head

    prepare_for_ray("auto")
    import ray

    with ray_head(folder, "--num-cpus=16") as cluster:
        ray.init(cluster.address, log_to_driver=False)
        # Its defaults are 8 batches of 64 for 256 slots. These keep that proportion, and finer batches.
        items = ray.data.range(rows, override_num_blocks=rows // 8)
        for round in range(1, MAX_ROUNDS + 1):
            items = items.map_batches(
                Stage,
                fn_constructor_args=(folder, latency, round),
                batch_size=8,
                compute=ray.data.ActorPoolStrategy(size=1, max_tasks_in_flight_per_actor=16),
                max_concurrency=8,
            )
        assert sum(row["done"] for row in items.iter_rows()) == rows
        ray.shutdown()


def datatrove(folder: Path, rows: int, latency: float) -> None:
    from datatrove.data import Document
    from datatrove.pipeline.inference.run_inference import InferenceConfig, InferenceRunner
    from datatrove.pipeline.writers import JsonlWriter

    async def rollout(document: Any, generate: Any) -> str:
        for round in range(1, MAX_ROUNDS + 1):
            reply = await generate({"messages": [{"role": "user", "content": f"{document.id} {round}"}]})
            if accepted(reply.text):
                break
        return str(reply.text)

    url = _serve(Slots(MAX_ROUNDS * SLOTS, latency, folder))
    config = InferenceConfig(
        "endpoint", "simulated", endpoint_url=url, max_concurrent_generations=2 * MAX_ROUNDS * SLOTS
    )
    runner = InferenceRunner(rollout, config, JsonlWriter(str(folder / "out")))
    runner.run(Document("A paragraph.", str(row)) for row in range(rows))


def _serve(engine: Slots) -> str:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        text = ""
        if head.startswith(b"post"):
            body = json.loads(await reader.readexactly(int(head.split(b"content-length:")[1].split()[0])))
            text = await engine.generate(*map(int, body["messages"][0]["content"].split()))
        tokens = {"prompt_tokens": 250, "completion_tokens": 100, "total_tokens": 350}
        reply = json.dumps(
            {"choices": [{"message": {"content": text}, "finish_reason": "stop"}], "usage": tokens}
        )
        writer.write(
            f"HTTP/1.1 200 OK\r\nContent-Length: {len(reply)}\r\nConnection: close\r\n\r\n{reply}".encode()
        )
        writer.close()

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"


if __name__ == "__main__":
    systems = {"levelmill": levelmill, "ray-data": ray_data, "datatrove": datatrove}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("system", choices=systems)
    parser.add_argument("--rows", type=int, default=800)
    parser.add_argument("--latency", type=float, default=1.5, help="a reply's mean, in seconds")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        systems[options.system](Path(temporary), options.rows, options.latency)
        print(options.system, usage(Path(temporary), MAX_ROUNDS * SLOTS))
