import asyncio

import pytest
from levelmill.actors.batching import Batcher
from levelmill.rules.errors import Outage


async def test_calls_made_together_share_batches_and_get_their_own_answers():
    sizes = []

    async def double(batch):
        sizes.append(len(batch))
        await asyncio.sleep(0)
        return [2 * number for (number,) in batch]

    batcher = Batcher(double, size=4, lanes=2)
    assert await asyncio.gather(*map(batcher, range(10))) == list(range(0, 20, 2))
    assert sizes == [4, 4, 2]
    assert await batcher(21) == 42


async def test_a_failed_batch_fails_its_callers_and_no_others():
    async def work(batch):
        if (0,) in batch:
            raise Outage("down")
        return batch

    batcher = Batcher(work, size=2, lanes=1)
    first, cancelled, later = batcher(0), batcher(1), batcher(2)
    cancelled.cancel()
    with pytest.raises(Outage):
        await first
    assert await later == (2,)
