"""Which waiting requests decode together.

CTranslate2 reads a batch's prompts in one pass only as far as the shortest goes, and feeds the rest a token
a step. So a larger batch shares each step's cost more widely, but wastes more on unequal lengths.
"""

from collections.abc import Sequence
from dataclasses import dataclass

# In units of one prompt token read in the first pass, as measured on SmolLM2-360M with AVX2.
_STEP_COST = 11.0
"""A step, whatever the batch: every weight is read."""
_CONTEXT_COST = 1 / 110
"""What a prompt token that is fed in a step of its own costs extra, for each token before it."""

_LOOKAHEAD = 256
"""The oldest requests considered, which bounds the time spent choosing."""


@dataclass(frozen=True, slots=True, eq=False)
class Job:
    number: int
    prefix: tuple[int, ...]
    tokens: tuple[int, ...]
    max_tokens: int
    temperature: float
    seed: int

    @property
    def expected_reply(self) -> int:
        """A rewrite is about as long as its source."""
        return min(self.max_tokens, len(self.tokens))


def next_batch(waiting: Sequence[Job], idle_lanes: int, room: int) -> list[Job]:
    """The batch that the oldest job belongs to. `room` is how many tokens a batch may hold in memory."""
    oldest = waiting[0]
    alike = [job for job in waiting if (job.temperature, job.prefix) == (oldest.temperature, oldest.prefix)]
    by_length = sorted(alike[:_LOOKAHEAD], key=lambda job: len(job.tokens))
    fair_share = -(-len(waiting) // idle_lanes)
    return next(batch for batch in _cheapest_split(by_length, fair_share, room) if oldest in batch)


def _cheapest_split(jobs: list[Job], largest: int, room: int) -> list[list[Job]]:
    """Cuts jobs sorted by length into the batches of least total cost, by dynamic programming."""
    best = [(0.0, 0)]  # for the first n jobs: their cost, and where their last batch starts
    for end in range(1, len(jobs) + 1):
        options, total, reach, limit = [], 0, 0, 0
        for start in reversed(range(max(0, end - largest), end)):
            job, size = jobs[start], end - start
            length = len(job.tokens)
            total += length
            reach = max(reach, length + job.expected_reply)
            limit = max(limit, length + job.max_tokens)
            if size > 1 and size * (len(job.prefix) + limit) > room:
                break
            fed = total - size * length
            cost = _STEP_COST * (reach - length) + _CONTEXT_COST * (len(job.prefix) + length) * fed
            options.append((best[start][0] + cost, start))
        best.append(min(options))
    batches, end = [], len(jobs)
    while end:
        start = best[end][1]
        batches.append(jobs[start:end])
        end = start
    return batches
