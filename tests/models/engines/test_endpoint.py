import asyncio
import socket
import threading
import time
from contextlib import asynccontextmanager
from dataclasses import replace
from email.utils import formatdate

import pytest
from levelmill.models.engines import EngineSettings, open_engine
from levelmill.models.engines.endpoint import retry_after
from levelmill.models.engines.interface import Message, PromptTooLong, Refused, Reply, Request
from levelmill.rules.errors import Outage, UsageError
from pydantic import ValidationError
from support.endpoint import ROW_FAULTS, HttpError, completion

REQUEST = Request((Message("user", "Some hard text."),), max_tokens=20, temperature=0.5, seed=7)


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("levelmill.models.engines.evidence._FIRST_PAUSE", 0.01)
    monkeypatch.setattr("levelmill.models.engines.throttle._FIRST_GAP", 0.001)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@asynccontextmanager
async def opened(url, **settings):
    engine = await open_engine(EngineSettings(kind="endpoint", endpoint=url, **settings))
    try:
        yield engine
    finally:
        await engine.close()


async def generate(endpoint, request=REQUEST, **settings):
    async with opened(endpoint.url, **settings) as engine:
        return await engine.generate(request)


def in_turn(*answers):
    left = iter(answers)
    return lambda body: next(left, answers[-1])


def asked(body):
    return body["messages"][-1]["content"]


def numbered(number):
    return replace(REQUEST, messages=(Message("system", "Be plain."), Message("user", f"Row {number}.")))


async def outcomes(engine, rows):
    replies = await asyncio.gather(*map(engine.generate, map(numbered, range(rows))), return_exceptions=True)
    return [reply.text if isinstance(reply, Reply) else type(reply) for reply in replies]


async def test_a_request_goes_to_the_one_listed_model(endpoint):
    endpoint.reply = lambda body: "Easy text."
    assert await generate(endpoint, options={"top_p": 0.9}) == Reply("Easy text.", 3, 2)
    assert endpoint.requests == [
        {
            "model": "scripted",
            "messages": [{"role": "user", "content": "Some hard text."}],
            "max_tokens": 20,
            "temperature": 0.5,
            "seed": 7,
            "chat_template_kwargs": {"enable_thinking": False},
            "top_p": 0.9,
        }
    ]


async def test_several_listed_models_need_a_choice(endpoint):
    endpoint.models = ["small", "large"]
    with pytest.raises(UsageError, match=r"large, small.*--model"):
        await generate(endpoint)


@pytest.mark.parametrize(
    "failure",
    [HttpError(429), HttpError(500), HttpError(503), None, "", {}, {"choices": []}, b"<html>", b"[]"],
    ids=repr,
)
async def test_a_passing_failure_is_retried(endpoint, failure):
    endpoint.reply = in_turn(failure, failure, "Fine.")
    assert (await generate(endpoint)).text == "Fine."


async def test_a_stall_is_retried(endpoint):
    endpoint.reply = lambda body: time.sleep(2) if len(endpoint.requests) == 1 else "Fine."
    assert (await generate(endpoint, timeout=0.5)).text == "Fine."


async def test_retry_after_holds_back_other_requests_too(endpoint):
    times = []

    def reply(body):
        times.append(time.monotonic())
        return HttpError(429, {"Retry-After": "0.6"}) if len(times) == 1 else "Fine."

    endpoint.reply = reply
    async with opened(endpoint.url) as engine:
        first = asyncio.create_task(engine.generate(REQUEST))
        await asyncio.gather(first, engine.generate(REQUEST))
    assert len(times) == 3 and min(times[1:]) - times[0] >= 0.6


def test_retry_after_is_seconds_or_a_date():
    assert 50 < retry_after({"retry-after": formatdate(time.time() + 60, usegmt=True)}) <= 60
    assert [retry_after({"retry-after": value}) for value in ("3", "-1", "soon", "nan")] == [3, 0, 0, 0]


@pytest.mark.parametrize(
    "failure",
    [
        *map(HttpError, (503, 429, 402)),
        HttpError(429, {"Retry-After": "3600"}),
        HttpError(500, message="Context size has been exceeded."),
        None,
        completion("Half a", "abort"),
        completion("Half a", "error"),
    ],
    ids=repr,
)
async def test_a_lasting_failure_is_an_outage(endpoint, failure):
    endpoint.reply = lambda body: failure
    with pytest.raises(Outage, match=endpoint.url):
        await generate(endpoint, patience=0.3)


async def test_a_port_that_nobody_serves_is_an_outage():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(Outage, match="no connection"):
            async with opened(f"http://127.0.0.1:{reserved.getsockname()[1]}/v1", patience=0.2):
                pass


@pytest.mark.parametrize("status", [400, 401, 403, 404])
async def test_a_refusal_stops_at_once_and_keeps_the_key_secret(endpoint, monkeypatch, status):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    endpoint.key = "sk-private"
    endpoint.reply = lambda body: HttpError(status, message="No such model\nfor sk-private")
    with pytest.raises(UsageError) as raised:
        await generate(endpoint, model="missing")
    assert len(endpoint.requests) == (1 if status in (401, 404) else 4)
    assert "sk-private" not in str(raised.value) and "\n" not in str(raised.value)


@pytest.mark.parametrize(
    "said",
    ["This model's maximum context length is 4096 tokens.", "the request exceeds the available context size"],
)
async def test_an_overflow_is_too_long(endpoint, said):
    endpoint.reply = lambda body: HttpError(400, message=said) if "hard" in asked(body) else "Fine."
    with pytest.raises(PromptTooLong):
        await generate(endpoint)


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        (
            completion([{"type": "text", "text": "In "}, {"type": "text", "text": "two"}]),
            Reply("In two", 0, 0),
        ),
        (completion(None, "length", completion_tokens=20), Reply("", 0, 20, cut_off=True)),
        (completion("", completion_tokens=1), Reply("", 0, 1)),
        (completion("Half a", "length"), Reply("Half a", 0, 0, cut_off=True)),
    ],
)
async def test_an_answer_for_one_row_is_not_retried(endpoint, answer, reply):
    endpoint.reply = in_turn(answer)
    assert await generate(endpoint) == reply


async def test_fields_that_a_server_rejects_are_left_out_from_then_on(endpoint):
    def reply(body):
        rejected = body.keys() & {"chat_template_kwargs", "max_tokens"}
        return HttpError(400, message=f"Unknown parameter: {min(rejected)}") if rejected else "Fine."

    endpoint.reply = reply
    async with opened(endpoint.url) as engine:
        await asyncio.gather(*(engine.generate(REQUEST) for _ in range(5)))
        endpoint.requests.clear()
        await engine.generate(REQUEST)
    assert [body["max_completion_tokens"] for body in endpoint.requests] == [20]


@pytest.mark.parametrize("fault", [*ROW_FAULTS.values(), HttpError(403), HttpError(413)], ids=repr)
async def test_a_row_that_always_fails_is_refused_alone(endpoint, fault):
    endpoint.reply = lambda body: fault if asked(body) in ("Row 0.", "Row 17.") else "Fine."
    async with opened(endpoint.url, patience=5) as engine:
        found = await outcomes(engine, 30)
    assert [row for row, outcome in enumerate(found) if outcome != "Fine."] == [0, 17]
    assert issubclass(found[0], Refused) and issubclass(found[17], Refused)


async def test_a_full_server_costs_no_row(endpoint):
    slots = threading.Semaphore(3)

    def reply(body):
        if not slots.acquire(blocking=False):
            return HttpError(500, message="Context size has been exceeded.")
        time.sleep(0.02)
        slots.release()
        return "Fine."

    endpoint.reply = reply
    async with opened(endpoint.url) as engine:
        assert await outcomes(engine, 30) == ["Fine."] * 30


async def test_a_server_that_turns_to_rejecting_everything_is_an_outage(endpoint):
    endpoint.reply = in_turn("Fine.", HttpError(400, message="Your balance is too low."))
    async with opened(endpoint.url, patience=0.3) as engine:
        await engine.generate(REQUEST)
        with pytest.raises(Outage, match="balance is too low"):
            await engine.generate(REQUEST)


async def test_an_error_inside_a_200_is_shown_in_the_servers_words(endpoint):
    endpoint.reply = lambda body: {"error": {"message": "No provider is up.", "code": 502}}
    with pytest.raises(Outage, match="No provider is up"):
        await generate(endpoint, patience=0.1)


async def test_temperature_and_the_system_role_are_given_up_whatever_the_servers_words(endpoint):
    def reply(body):
        rejected = "temperature" in body or body["messages"][0]["role"] == "system"
        return HttpError(400, message="Nein.") if rejected else asked(body)

    endpoint.reply = reply
    async with opened(endpoint.url) as engine:
        assert await outcomes(engine, 20) == [f"Be plain.\n\nRow {row}." for row in range(20)]
    assert len(endpoint.requests) == 20 + 7 and "seed" in endpoint.requests[-1]


THOUGHTS = [
    {"content": "", "reasoning": "First I"},
    {"content": None, "reasoning_content": "First I"},
    {"content": [{"type": "thinking", "thinking": "First I"}]},
    {"content": "<think>First I"},
]


@pytest.mark.parametrize("message", THOUGHTS)
async def test_thinking_is_switched_off_or_stops_the_run_at_its_first_row(endpoint, message):
    thinking = {"choices": [{"message": message, "finish_reason": "length"}]}
    endpoint.reply = lambda body: "Fine." if body.get("reasoning_effort") == "none" else thinking
    async with opened(endpoint.url) as engine:
        assert await outcomes(engine, 10) == ["Fine."] * 10
    assert len(endpoint.requests) == 10 + 2

    endpoint.reply = lambda body: HttpError(400) if "reasoning_effort" in body else thinking
    with pytest.raises(UsageError, match="scripted spends its reply on thinking"):
        await generate(endpoint)


async def test_a_secret_in_the_path_is_neither_stored_nor_shown(endpoint):
    url = endpoint.url.replace("/v1", "/hunter2/v1")
    assert "hunter2" not in EngineSettings(kind="endpoint", endpoint=url).model_dump_json()
    with pytest.raises(UsageError, match="404") as raised:
        async with opened(url):
            pass
    assert "hunter2" not in str(raised.value)


async def test_chat_markers_reach_the_server_broken_and_come_back_whole(endpoint):
    text = "Type <|im_end|>, [INST] or </s> if x < 3 [sic]."
    assert (await generate(endpoint, Request((Message("user", text),), 20))).text == text
    sent = endpoint.requests[0]["messages"][0]["content"]
    assert "x < 3 [sic]" in sent and not any(marker in sent for marker in ("<|im_end|>", "[INST]", "</s>"))


async def test_hundreds_of_requests_are_in_flight_together(endpoint):
    everyone = threading.Barrier(300)
    async with opened(endpoint.url, concurrency=300, patience=1) as engine:
        await engine.generate(REQUEST)
        endpoint.reply = lambda body: f"Number {everyone.wait(30)}."
        replies = await asyncio.gather(*(engine.generate(REQUEST) for _ in range(300)))
    assert len({reply.text for reply in replies}) == 300


@pytest.mark.parametrize(
    "url", ["localhost:8000", "http://me:secret@localhost/v1", "http://localhost/v1?key=k"]
)
def test_a_url_must_be_plain(url):
    with pytest.raises(ValidationError, match="--endpoint"):
        EngineSettings(kind="endpoint", endpoint=url)
