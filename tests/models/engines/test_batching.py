from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.models.engines.ctranslate2.batching import Job, next_batch


def job(length, prefix=300, temperature=0.0):
    return Job(0, (1,) * prefix, (2,) * length, max_tokens=30, temperature=temperature, seed=0)


def lengths(batch):
    return sorted(len(each.tokens) for each in batch)


def test_like_lengths_go_together():
    waiting = [job(length) for length in (20, 200, 22, 205, 21)]
    assert lengths(next_batch(waiting, 1, 10_000)) == [20, 21, 22]


def test_an_idle_lane_is_left_its_share():
    assert len(next_batch([job(20) for _ in range(6)], 2, 10_000)) == 3


JOBS = st.builds(job, st.integers(1, 200), st.sampled_from([0, 300]), st.sampled_from([0.0, 0.7]))


@settings(derandomize=True, deadline=None)
@given(st.lists(JOBS, min_size=1, max_size=40), st.integers(1, 4), st.integers(1, 5000))
def test_a_batch_holds_the_oldest_job_shares_its_settings_and_fits(waiting, lanes, room):
    batch = next_batch(waiting, lanes, room)
    assert waiting[0] in batch and len(set(batch)) == len(batch)
    assert len({(each.prefix, each.temperature) for each in batch}) == 1
    assert len(batch) == 1 or len(batch) * (len(batch[0].prefix) + max(lengths(batch)) + 30) <= room
