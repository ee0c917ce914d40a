"""Real vLLM on a CPU. Run it with the Python of scripts/make-vllm-env."""

import asyncio
from dataclasses import replace

import psutil
import pytest
import pytest_asyncio
from levelmill.models.engines import EngineSettings, open_engine
from levelmill.models.engines.interface import Message, PromptTooLong, Request
from levelmill.rules.errors import Outage, UsageError
from support.vllm import ENVIRONMENT, SETTINGS

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]


def ask(text, max_tokens=20, **more):
    return Request((Message("user", text),), max_tokens, **more)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def engine():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ENVIRONMENT.items():
            patch.setenv(name, value)
        pytest.importorskip("vllm")
        opened = await open_engine(EngineSettings(**SETTINGS))
        yield opened
        await opened.close()


async def test_concurrent_requests_get_their_own_replies(engine):
    france, italy, story = await asyncio.gather(
        engine.generate(ask("What is the capital of France?")),
        engine.generate(ask("What is the capital of Italy?")),
        engine.generate(ask("Tell a long story.", max_tokens=3)),
    )
    assert "Paris" in france.text and "Rome" in italy.text
    assert not france.cut_off and "<|" not in france.text
    assert story.cut_off and story.completion_tokens == 3


async def test_the_seed_decides_a_sample(engine):
    request = ask("Invent a name for a boat.", max_tokens=12, temperature=1.0, seed=2**64 - 1)
    first, again, other = await asyncio.gather(
        *map(engine.generate, (request, request, replace(request, seed=2)))
    )
    assert first == again != other


async def test_an_overflow_fails_that_request_alone(engine):
    with pytest.raises(PromptTooLong):
        await engine.generate(ask("word " * 900, max_tokens=200))
    await engine.check()


async def test_a_cancelled_request_leaves_the_engine_working(engine):
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(engine.generate(ask("Tell a long story.", max_tokens=500)), 0.2)
    assert (await engine.generate(ask("Hello.", max_tokens=2))).text


async def test_an_unknown_option_is_named(engine):
    with pytest.raises(UsageError, match="no_such_option"):
        await open_engine(EngineSettings(**SETTINGS | {"options": {"no_such_option": 1}}))


async def test_a_dead_engine_is_an_outage(engine):
    """Last, because it kills the module's engine."""
    in_flight = asyncio.create_task(engine.generate(ask("Tell a long story.", max_tokens=500)))
    await asyncio.sleep(0.2)
    (core,) = (child for child in psutil.Process().children() if "EngineCor" in child.name())
    core.kill()
    for call in (in_flight, engine.check(), engine.generate(ask("Hello."))):
        with pytest.raises(Outage):
            await asyncio.wait_for(call, 30)
