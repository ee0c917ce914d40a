import asyncio
import json
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from levelmill.models.engines import EngineSettings, open_engine
from levelmill.models.engines.interface import Message, PromptTooLong, Request
from levelmill.rules.errors import Outage, UsageError
from support.tiny import tiny_llama

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STORY = Request((Message("user", "Count from 1 to 1000."),), max_tokens=900)


def ask(text, max_tokens=20, **more):
    return Request((Message("system", "Answer briefly."), Message("user", text)), max_tokens, **more)


def decoder():
    (process,) = (
        child
        for child in psutil.Process().children()
        if child.status() != psutil.STATUS_ZOMBIE and "onnx.decoder" in " ".join(child.cmdline())
    )
    return process


@pytest.fixture
async def engine():
    opened = await open_engine(EngineSettings(model=MODEL, threads=1, context=1024))
    yield opened
    await opened.close()


async def test_each_request_of_a_batch_gets_its_own_reply_and_limit(engine):
    france, italy, story = await asyncio.gather(
        engine.generate(ask("What is the capital of France?", shared=1)),
        engine.generate(ask("Which city is the capital of Italy?", shared=1)),
        engine.generate(ask("Tell a long story.", max_tokens=3, shared=1)),
    )
    assert "Paris" in france.text and "Rome" in italy.text
    assert not france.cut_off and "<|" not in france.text
    assert story.cut_off and story.completion_tokens == 3
    assert await engine.generate(ask("What is the capital of France?")) == france


async def test_a_short_reply_does_not_wait_for_its_batch(engine):
    long = asyncio.create_task(engine.generate(STORY))
    assert (await engine.generate(replace(STORY, max_tokens=1))).completion_tokens == 1
    assert not long.done()
    long.cancel()


async def test_a_sample_follows_its_seed_whatever_its_batch(engine):
    request = ask("Invent a name for a boat.", max_tokens=10, temperature=1.0, seed=2**64 - 1)
    first, other = await asyncio.gather(engine.generate(request), engine.generate(replace(request, seed=2)))
    assert first == await engine.generate(request) != other


async def test_an_overflow_fails_that_request_alone(engine):
    with pytest.raises(PromptTooLong):
        await engine.generate(ask("word " * 900, max_tokens=200))
    assert (await engine.generate(ask("Hello.", max_tokens=1))).text


async def test_a_cancelled_request_is_dropped(engine):
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(engine.generate(STORY), 0.5)
    spent = decoder().cpu_times().user
    await engine.generate(ask("Hello.", max_tokens=1))
    assert decoder().cpu_times().user - spent < 1  # the whole story takes ten times that


async def test_closing_ends_the_decoder_and_its_requests(engine):
    process, in_flight = decoder(), asyncio.create_task(engine.generate(STORY))
    await asyncio.sleep(0.1)
    await engine.close()
    assert not process.is_running()
    with pytest.raises(Outage):
        await in_flight


async def test_a_dead_decoder_is_an_outage(engine):
    in_flight = asyncio.create_task(engine.generate(STORY))
    await asyncio.sleep(0.1)
    decoder().kill()
    for call in (in_flight, engine.check(), engine.generate(STORY)):
        with pytest.raises(Outage, match="signal 9"):
            await call


@pytest.mark.parametrize(
    "model", ["./no/such/folder", "not a name", "sentence-transformers/all-MiniLM-L6-v2"]
)
async def test_a_model_that_cannot_be_loaded_is_named(model):
    with pytest.raises(UsageError, match=rf"^[^\n]*{model}[^\n]*--model\.$"):
        await open_engine(EngineSettings(model=model))


async def test_another_family_is_refused_with_what_to_do(tmp_path):
    folder = Path(tiny_llama(tmp_path))
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "gemma3_text"}))
    with pytest.raises(UsageError, match="serve gemma3_text behind --endpoint"):
        await open_engine(EngineSettings(model=str(folder)))


async def test_workers_on_an_empty_cache_share_one_conversion(tmp_path, monkeypatch, capsys):
    settings = EngineSettings(model=tiny_llama(tmp_path / "model"), threads=1)
    monkeypatch.setenv("LEVELMILL_CACHE", str(tmp_path))
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(open_engine(settings), 1)
    assert not list(tmp_path.glob("writers/*/"))
    capsys.readouterr()
    for engine in await asyncio.gather(open_engine(settings), open_engine(settings)):
        assert (await engine.generate(ask("Hello.", max_tokens=2))).completion_tokens == 2
        await engine.close()
    assert capsys.readouterr().err.count("once: 100%\n") == len(list(tmp_path.glob("writers/*/"))) == 1
