"""The child process that decodes: each lane takes the next batch as soon as its last one ends."""

import json
import sys
import threading
import time
from pathlib import Path
from typing import Any

import ctranslate2

from .batching import Job, next_batch
from .child import Parent, fail

_LANES = 2
"""Batches decoded at once. Lanes never wait for each other, but each needs its own memory."""
_ATTENTION_BYTES = 3 * 2**29
"""For all lanes' keys and values together. With the weights and the scorers, a run then fits in 6 GiB."""
_GATHER_SECONDS = 0.03
"""A lane that was idle waits until requests have stopped arriving for this long."""
_CACHED_PREFIX_BYTES = 2**29
"""CTranslate2 never drops a cached prefix, so those beyond this are read again for each batch."""
_TOP_K = 50
"""transformers' default. The far tail of an int8 model is mostly noise."""


class Decoder:
    def __init__(self, folder: Path, threads: int, end_tokens: list[int]) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[int, Job] = {}
        self._wanted: set[int] = set()
        self._cached: set[tuple[int, ...]] = set()
        self._parent = Parent(self._receive)
        self._lanes = self._idle = min(threads, _LANES)
        self._end_tokens = end_tokens
        self._words = json.loads((folder / "vocabulary.json").read_bytes())
        self._token_bytes = json.loads((folder / "conversion.json").read_bytes())["bytes_per_token"]
        self._room = _ATTENTION_BYTES // self._lanes // self._token_bytes
        self._generator = ctranslate2.Generator(
            str(folder), compute_type="int8", inter_threads=self._lanes, intra_threads=threads // self._lanes
        )

    def run(self) -> None:
        lanes = [threading.Thread(target=self._work) for _ in range(self._lanes)]
        for lane in lanes:
            lane.start()
        self._parent.send("ready")
        lanes[0].join()

    def _receive(self, message: dict[str, Any]) -> None:
        with self._changed:
            if "cancel" in message:
                self._waiting.pop(message["cancel"], None)
                self._wanted.discard(message["cancel"])
                return
            message.update(prefix=tuple(message["prefix"]), tokens=tuple(message["tokens"]))
            job = Job(**message)
            self._waiting[job.number] = job
            self._wanted.add(job.number)
            self._changed.notify_all()

    def _work(self) -> None:
        while True:
            self._decode(self._take())
            with self._changed:
                self._idle += 1

    def _take(self) -> list[Job]:
        with self._changed:
            while not self._waiting:
                self._changed.wait()
                deadline = time.monotonic() + 10 * _GATHER_SECONDS
                while time.monotonic() < deadline and self._changed.wait(_GATHER_SECONDS):
                    pass
            batch = next_batch(list(self._waiting.values()), self._idle, self._room)
            for job in batch:
                del self._waiting[job.number]
            self._idle -= 1
            prefix = batch[0].prefix
            if (sum(map(len, self._cached)) + len(prefix)) * self._token_bytes <= _CACHED_PREFIX_BYTES:
                self._cached.add(prefix)
            return batch

    def _decode(self, batch: list[Job]) -> None:
        replies: list[list[int]] = [[] for _ in batch]

        def on_token(step: Any) -> bool:
            job, reply = batch[step.batch_id], replies[step.batch_id]
            reply.append(step.token_id)
            if step.is_last or len(reply) >= job.max_tokens:
                self._wanted.discard(job.number)
                self._parent.send([job.number, reply])
            return job.number not in self._wanted

        first = batch[0]
        if first.temperature > 0:
            # The library has one seed, not one for each sequence.
            ctranslate2.set_random_seed(hash(tuple(job.seed for job in batch)) % (2**32 - 1))
        self._generator.generate_batch(
            [[self._words[token] for token in job.tokens] for job in batch],
            static_prompt=[self._words[token] for token in first.prefix] or None,
            cache_static_prompt=first.prefix in self._cached,
            include_prompt_in_result=False,
            # Each reply is stopped at its own limit by the callback.
            max_length=max(len(job.tokens) + job.max_tokens for job in batch),
            end_token=self._end_tokens,
            sampling_topk=_TOP_K if first.temperature > 0 else 1,
            sampling_temperature=first.temperature or 1,
            callback=on_token,
        )


if __name__ == "__main__":
    try:
        Decoder(Path(sys.argv[1]), int(sys.argv[2]), [int(token) for token in sys.argv[3:]]).run()
    except Exception as error:
        fail(error)
