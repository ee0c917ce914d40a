"""Continuous batching: each step writes a token of every reply, and reads some of the next prompts."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np

from .network import Feed, Floats, Memory, Network

_STEP_TOKENS = 96
"""Prompts fill a step up to this. Larger steps are no faster, and leave the later ones small."""
_NEARLY_FREE = 6
"""A step of up to this many tokens mostly waits for the weights, so spare places take guessed tokens."""
_LEAST_MEMORY = 2**30
"""For the keys and values of the replies under way. A larger model gets half of its weights' size."""
_PREFIX_MEMORY = 2**28
_TOP_K = 50
"""transformers' default."""


@dataclass(slots=True, eq=False)
class Job:
    number: int
    prefix: list[int]
    tokens: list[int]
    """The rest of the prompt."""
    max_tokens: int
    temperature: float
    seed: int
    reply: list[int] = field(default_factory=list)


class Scheduler:
    def __init__(self, network: Network, end_tokens: Collection[int]) -> None:
        self._network, self._end_tokens = network, end_tokens
        self._waiting: dict[int, Job] = {}
        self._running: dict[int, tuple[Job, Memory]] = {}
        self._prefixes: dict[tuple[int, ...], Memory] = {}

    @property
    def is_idle(self) -> bool:
        return not (self._waiting or self._running)

    def add(self, job: Job) -> None:
        self._waiting[job.number] = job

    def drop(self, number: int) -> None:
        self._waiting.pop(number, None)
        self._running.pop(number, None)

    def step(self) -> list[Job]:
        """The jobs that this step finished."""
        self._admit()
        feeds, finished = dict(self._feeds()), []
        for (job, feed), logits in zip(feeds.items(), self._network.step(list(feeds.values())), strict=True):
            if self._write(job, feed, logits):
                self.drop(job.number)
                finished.append(job)
        return finished

    def _admit(self) -> None:
        network = self._network
        room = max(_LEAST_MEMORY, network.weight_bytes // 2)
        room -= sum(memory.cells.nbytes for _, memory in self._running.values())
        while job := next(iter(self._waiting.values()), None):
            tokens = len(job.tokens) + job.max_tokens
            room -= tokens * network.token_bytes
            if room < 0 and self._running:
                return
            del self._waiting[job.number]
            self._running[job.number] = job, network.memory(tokens, self._prefix(tuple(job.prefix)))

    def _prefix(self, tokens: tuple[int, ...]) -> Memory | None:
        if not tokens:
            return None
        memory = self._prefixes.pop(tokens, None) or self._network.memory(len(tokens))
        for start in range(memory.length, len(tokens), _STEP_TOKENS):
            self._network.step([Feed(memory, tokens[start : start + _STEP_TOKENS], 0)])
        while sum(kept.cells.nbytes for kept in self._prefixes.values()) > _PREFIX_MEMORY:
            del self._prefixes[next(iter(self._prefixes))]
        self._prefixes[tokens] = memory
        return memory

    def _feeds(self) -> Iterator[tuple[Job, Feed]]:
        writing = sum(bool(job.reply) for job, _ in self._running.values())
        room = max(_STEP_TOKENS - writing, _STEP_TOKENS // 2)
        guesses = max(0, min(3, _NEARLY_FREE // len(self._running) - 1))
        for job, memory in self._running.values():
            if job.reply:
                tokens = [job.reply[-1], *_guess(job, min(guesses, job.max_tokens - len(job.reply)))]
                yield job, Feed(memory, tokens, len(tokens))
            elif room:
                tokens = job.tokens[memory.length : memory.length + room]
                room -= len(tokens)
                yield job, Feed(memory, tokens, int(memory.length + len(tokens) == len(job.tokens)))

    def _write(self, job: Job, feed: Feed, logits: Floats) -> bool:
        """Takes a token from each row that follows from right guesses. True if the reply has ended."""
        for at, row in enumerate(logits, 1):
            job.reply.append(token := _choose(job, row))
            if token in self._end_tokens or len(job.reply) >= job.max_tokens:
                return True
            if at < len(logits) and token != feed.tokens[at]:
                feed.memory.length -= len(logits) - at
                break
        return False


def _guess(job: Job, count: int) -> list[int]:
    """A rewrite copies much of its source, so guess what followed its last tokens in the prompt."""
    for size in (3, 2, 1) if count else ():
        for at in range(size, len(job.tokens)):
            if job.tokens[at - size : at] == job.reply[-size:]:
                return job.tokens[at : at + count]
    return []


def _choose(job: Job, logits: Floats) -> int:
    """The draw depends on the seed and the position alone, not on the batch."""
    if not job.temperature:
        return int(logits.argmax())
    likeliest = np.sort(np.argpartition(logits, -_TOP_K)[-_TOP_K:])
    noise = np.random.default_rng([job.seed % 2**63, len(job.reply)]).gumbel(size=len(logits))
    return int(likeliest[(logits[likeliest] / job.temperature + noise[likeliest]).argmax()])
