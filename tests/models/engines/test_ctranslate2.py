import asyncio
import shutil
from dataclasses import replace

import psutil
import pytest
from levelmill.models.engines import EngineSettings, open_engine
from levelmill.models.engines.interface import Message, PromptTooLong, Request
from levelmill.models.hub import locate
from levelmill.rules.errors import Outage, UsageError

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STORY = Request((Message("user", "Count from 1 to 1000."),), max_tokens=900)


def ask(text, max_tokens=20, **more):
    return Request((Message("system", "Answer briefly."), Message("user", text)), max_tokens, **more)


def decoder():
    (process,) = (
        child
        for child in psutil.Process().children()
        if child.status() != psutil.STATUS_ZOMBIE and "ctranslate2.decoder" in " ".join(child.cmdline())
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


async def test_a_lone_sample_follows_its_seed(engine):
    request = ask("Invent a name for a boat.", max_tokens=10, temperature=1.0, seed=2**64 - 1)
    first, other, again = [
        await engine.generate(each) for each in (request, replace(request, seed=2), request)
    ]
    assert first == again != other


async def test_an_overflow_fails_that_request_alone(engine):
    with pytest.raises(PromptTooLong):
        await engine.generate(ask("word " * 900, max_tokens=200))
    assert (await engine.generate(ask("Hello.", max_tokens=1))).text


async def test_a_cancelled_request_frees_its_lane(engine):
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(engine.generate(STORY), 0.5)
    spent = decoder().cpu_times().user
    await engine.generate(ask("Hello.", max_tokens=1))
    assert decoder().cpu_times().user - spent < 3  # the whole story takes ten times that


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


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A random Llama with grouped heads, tied embeddings and one huge channel in each layer."""
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = LlamaConfig(vocab_size=49152, num_hidden_layers=2, tie_word_embeddings=True, **shape)
    config.initializer_range = 0.1
    model, folder = LlamaForCausalLM(config), tmp_path_factory.mktemp("tiny")
    with torch.no_grad():
        model.model.norm.weight *= 3
        for layer in model.model.layers:
            layer.post_attention_layernorm.weight[0] *= 512
            layer.mlp.gate_proj.weight[:, 0] /= 512
            layer.mlp.up_proj.weight[:, 0] /= 512
    model.save_pretrained(folder)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(locate(MODEL, "--model").folder / name, folder)
    return folder


def test_outliers_are_smoothed_and_without_that_the_conversion_is_refused(tiny, tmp_path, monkeypatch):
    from levelmill.models.engines.ctranslate2 import conversion, smoothing

    assert conversion.convert(tiny, tmp_path / "smoothed") < 0.1
    monkeypatch.setattr(smoothing, "_FAMILIES", ())
    with pytest.raises(ValueError, match="strays too far"):
        conversion.convert(tiny, tmp_path / "plain")


async def test_workers_on_an_empty_cache_share_one_conversion(tiny, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("LEVELMILL_CACHE", str(tmp_path))
    settings = EngineSettings(model=str(tiny), threads=1)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(open_engine(settings), 1.5)
    assert not list(tmp_path.glob("ctranslate2/*/"))
    caplog.clear()
    for engine in await asyncio.gather(open_engine(settings), open_engine(settings)):
        assert (await engine.generate(ask("Hello.", max_tokens=2))).completion_tokens == 2
        await engine.close()
    assert caplog.text.count("Converting") == len(list(tmp_path.glob("ctranslate2/*/"))) == 1
