"""The throttle and the evidence together, against simulated servers on a simulated clock."""

import asyncio
import random
import selectors
from functools import partial

import pytest
from levelmill.models.engines.evidence import PROBE, Evidence, Failure
from levelmill.models.engines.settings import EngineSettings
from levelmill.models.engines.throttle import Throttle
from support.endpoint import RateLimit


class Clock(selectors.DefaultSelector):
    now = 1.0

    def select(self, timeout=None):
        self.now += max(timeout, 1e-6)
        return []


def simulate(make_server, rows, **settings):
    """The seconds that the rows take and the requests that they need. A refused row raises."""
    random.seed(0)
    loop = asyncio.SelectorEventLoop(clock := Clock())
    loop.time = lambda: clock.now
    serve, sent = make_server(loop.time), []

    async def run():
        throttle = Throttle(EngineSettings(kind="endpoint", endpoint="http://127.0.0.1/v1", **settings))

        async def send(request):
            async with throttle.turn(500) as turn:
                sent.append(request)
                await asyncio.sleep(0.04)
                if status := await serve():
                    ease = partial(throttle.slower if status == 429 else throttle.fewer, turn)
                    raise Failure(str(status), busy=status == 429, ease=ease)
            throttle.answered(turn, -100)

        evidence, left = Evidence("The server", send, 300), iter(range(rows))

        async def work():
            for _ in left:
                await evidence.generate(PROBE)

        await asyncio.gather(*(work() for _ in range(64)))

    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.run(run())
    return clock.now - 1, len(sent)


async def write():
    await asyncio.sleep(random.uniform(1.5, 4.5))


def limited(kind, now):
    limit = RateLimit(kind, 43, 60, now)

    async def serve():
        return 429 if limit.wait() else await write()

    return serve


def holding(slots, spills, now):
    """With `spills`, one request too many fails all that are in flight, as in llama.cpp."""
    held = []

    async def serve():
        if len(held) >= slots:
            if spills:
                held.clear()
            return 500
        held.append(mine := object())
        await write()
        return held.remove(mine) if mine in held else 500

    return serve


@pytest.mark.parametrize("kind", ["bucket", "window"])
def test_a_rate_limit_is_found_and_used_with_no_retry_after(kind):
    seconds, requests = simulate(partial(limited, kind), 1000)
    assert 1000 / 43 * 60 / seconds > 0.9 and 1000 / requests > 0.95


@pytest.mark.parametrize("limit", [{"requests_per_minute": 40}, {"tokens_per_minute": 40 * 400}])
def test_a_given_limit_is_kept(limit):
    seconds, requests = simulate(partial(limited, "bucket"), 200, **limit)
    assert (seconds, requests) == (pytest.approx(300, rel=0.05), 200)


@pytest.mark.parametrize(("slots", "spills"), [(1, False), (1, True), (4, False), (4, True), (30, True)])
def test_a_server_with_few_slots_costs_no_row(slots, spills):
    seconds, _ = simulate(partial(holding, slots, spills), 400)
    assert seconds < 3 * 400 * 3 / slots


def test_a_server_that_fails_three_requests_in_ten_costs_no_row():
    async def serve():
        return 500 if random.random() < 0.3 else await write()

    assert simulate(lambda now: serve, 500)[1] > 500
