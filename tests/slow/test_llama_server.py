"""The endpoint engine and the command against a real llama.cpp server."""

import asyncio
import shutil

import pytest
from levelmill.models.engines import EngineSettings, open_engine
from levelmill.models.engines.interface import Message, PromptTooLong, Request
from support.cli import corpus, results, start_levelmill, wait_until
from support.seaweed import free_ports

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("llama-server"), reason="scripts/test-slow installs llama.cpp"),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A function that starts it, and its URL."""
    pytest.importorskip("gguf")
    from support.llama import llama_server, write_model

    write_model(model := tmp_path_factory.mktemp("llama") / "model.gguf")
    (port,) = free_ports(1)
    return lambda *flags: llama_server(model, port, *flags), f"http://127.0.0.1:{port}/v1"


async def test_requests_that_overflow_it_together_are_all_answered_and_one_too_long_is_named(server):
    start, url = server
    asked = [f"{n}. {'Read this. ' * 20}What is the capital of France?" for n in range(6)] + ["word " * 400]
    with start("--ctx-size", "256") as log:
        engine = await open_engine(EngineSettings(kind="endpoint", endpoint=url))
        calls = [engine.generate(Request((Message("user", text),), 10)) for text in asked]
        *replies, overflow = await asyncio.gather(*calls, return_exceptions=True)
        await engine.close()
    assert "Context size has been exceeded" in log.read_text()
    assert all("Paris" in reply.text for reply in replies) and isinstance(overflow, PromptTooLong)


def test_a_run_finishes_although_the_server_is_killed_half_way(server, tmp_path):
    start, url = server
    (tmp_path / "in.jsonl").write_text(corpus(40))
    flags = ["--target", "B1", "--endpoint", url, "--max-rounds", 1]
    with start() as log:
        command = start_levelmill("simplify", tmp_path / "in.jsonl", "-o", tmp_path / "run", *flags)
        wait_until(lambda: log.read_text().count("total time") >= 20 or command.poll() is not None, 500)
        assert command.poll() is None
    with start():
        _, said = command.communicate()
    assert command.returncode == 0, said
    rows = results(tmp_path / "run")
    assert len(rows) == 40 and all(row["completion_tokens"] for row in rows)
    assert not {"refused", "too_long", "crashed"} & {row["reason"] for row in rows}
