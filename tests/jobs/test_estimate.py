import heapq
import random
from collections import Counter
from dataclasses import replace

import pytest
from levelmill.corpus.records import Record
from levelmill.jobs.estimate import describe
from levelmill.jobs.estimate.projection import Observation, Prices, project, until_usable
from levelmill.jobs.estimate.sample import draw

SENTENCE = "The committee purchased additional bicycles. "


def records(texts):
    return [Record("a", number, str(number), text) for number, text in enumerate(texts, 1)]


def simulated(sample, slots=16):
    """An engine that takes a second for 100 tokens in each slot, and misses every third row."""
    seen, free = [], [0.0]
    for record in sample:
        tokens = len(record.text) // 4 * (4 if record.source_row % 3 == 0 else 1)
        began = heapq.heappop(free)
        for _ in range(1 if seen else slots):
            heapq.heappush(free, began + tokens / 100)
        status = "nearest" if record.source_row % 3 == 0 else "on_target"
        seen.append(Observation(Counter([status]), 2 * tokens, tokens, began, began + tokens / 100))
    return seen


@pytest.fixture(scope="module")
def corpus():
    chance = random.Random(1)
    return records(SENTENCE * chance.randint(2, 20) for _ in range(5000))


def test_the_intervals_cover_a_simulated_full_run(corpus):
    whole, covered = simulated(corpus), Counter()
    truth = {
        "completion_tokens": sum(seen.completion_tokens for seen in whole),
        "usable_items": sum(seen.statuses["on_target"] for seen in whole),
        "hours": max(seen.ended for seen in whole) / 3600,
    }
    for seed in range(30):
        sample = draw(corpus, 400, 250, seed)
        seen = simulated(sample.records)
        found = project(sample, seen, seen[0].ended, 0, Prices(), None)
        for name, true in truth.items():
            interval = getattr(found, name)
            assert interval.value == pytest.approx(true, rel=0.15)
            covered[name] += interval.low <= true <= interval.high
    assert min(covered.values()) >= 26


def test_cost_and_the_gpus_for_a_deadline(corpus):
    sample = draw(corpus, 400, 250, 0)
    seen = simulated(sample.records)
    found = project(sample, seen, 60, 2, Prices(3.0, (1.0, 10.0)), deadline=0.05)
    tokens = (found.prompt_tokens.value + 10 * found.completion_tokens.value) / 1e6
    assert found.cost.value == pytest.approx(found.hours.value * 2 * 3 + tokens)
    replicas, working = found.replicas_for_deadline.value, found.hours.value * 3600 - 60
    assert working / replicas <= 120 < working / (replicas - 1)
    assert found.gpus_for_deadline.value == 2 * replicas
    assert "none will do" in describe(project(sample, seen, 60, 2, Prices(), deadline=0.01))


def test_a_job_that_stops_at_a_number_of_usable_items(corpus):
    sample = replace(draw(corpus, 400, 250, 0), characters=None)
    seen = simulated(sample.records)
    found = until_usable(1000, sample, lambda part: project(part, seen, 0, 0, Prices(), None))
    assert found.usable_items.value == 1000
    assert found.items.low < 1500 < found.items.high < 1700


def test_a_sample_that_cannot_fill_the_engine_says_so(corpus):
    sample = draw(corpus, 12, 250, 0)
    assert "raise --sample" in describe(project(sample, simulated(sample.records), 0, 0, Prices(), None))


def test_a_book_is_sampled_in_slices_that_add_up_to_it():
    book = records([SENTENCE * 1000])
    few, all_of_it = (draw(book, size, 250, 0) for size in (5, 1000))
    assert (few.rows, len(few.records), few.population) == (1, 5, 30)
    assert max(len(record.text) for record in few.records) < 5000
    assert sum(all_of_it.sizes) == all_of_it.characters == len(book[0].text)
    assert sum(record.text.count("committee") for record in all_of_it.records) == 1000
