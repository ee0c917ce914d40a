"""One step of the network for several sequences at once, whatever their lengths."""

import json
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass(slots=True, eq=False)
class Memory:
    """A sequence's keys and values. Those of its prefix are held once, for all who share it."""

    cells: Floats
    """By layer, keys or values, head, position and channel."""
    prefix: "Memory | None"
    length: int = 0


@dataclass(frozen=True, slots=True)
class Feed:
    memory: Memory
    tokens: Sequence[int]
    wanted: int
    """For how many of the last tokens the logits are needed."""


class Network:
    def __init__(self, folder: Path, threads: int) -> None:
        shape = json.loads((folder / "shape.json").read_bytes())
        self._layers, self._heads, self._size = shape["layers"], shape["key_heads"], shape["head_size"]
        self._frequencies, self._amplitude = np.array(shape["frequencies"]), shape["amplitude"]
        self.token_bytes: int = 2 * 4 * self._layers * self._heads * self._size
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        files = [folder / f"{number}.onnx" for number in range(self._layers + 1)]
        self.weight_bytes = sum(file.stat().st_size for file in folder.iterdir())
        self._stages = [onnxruntime.InferenceSession(file, _session_options(threads)) for file in files]
        lanes = max(count for count in range(1, threads + 1) if self._heads % count == 0)
        self._lanes = [
            slice(at, at + self._heads // lanes) for at in range(0, self._heads, self._heads // lanes)
        ]
        self._map = ThreadPoolExecutor(lanes).map if lanes > 1 else map

    def memory(self, tokens: int, prefix: Memory | None = None) -> Memory:
        return Memory(np.empty((self._layers, 2, self._heads, tokens, self._size), np.float32), prefix)

    def step(self, feeds: Sequence[Feed]) -> list[Floats]:
        """Adds each feed's tokens to its memory, and gives the logits that it wants."""
        ends = list(accumulate(len(feed.tokens) for feed in feeds))
        spans = [slice(end - len(feed.tokens), end) for feed, end in zip(feeds, ends, strict=True)]
        inputs = {
            "x": self._embeddings[[token for feed in feeds for token in feed.tokens]].astype(np.float32)
        }
        turns = self._turns(feeds)
        for layer, stage in enumerate(self._stages[:-1]):
            x, *heads = stage.run(None, inputs | turns)
            inputs = {"x": x, "attended": self._attend(layer, feeds, spans, *heads)}
        for feed in feeds:
            feed.memory.length += len(feed.tokens)
        rows = [row for feed, end in zip(feeds, ends, strict=True) for row in range(end - feed.wanted, end)]
        (logits,) = self._stages[-1].run(None, {name: value[rows or [0]] for name, value in inputs.items()})
        return np.split(logits, np.cumsum([feed.wanted for feed in feeds]))[:-1]

    def _turns(self, feeds: Sequence[Feed]) -> dict[str, Floats]:
        starts = (
            feed.memory.length + (feed.memory.prefix.length if feed.memory.prefix else 0) for feed in feeds
        )
        places = [
            start + at for feed, start in zip(feeds, starts, strict=True) for at in range(len(feed.tokens))
        ]
        angles = np.outer(places, self._frequencies)[:, None]
        cos, sin = self._amplitude * np.cos(angles), self._amplitude * np.sin(angles)
        return {
            "cos": np.dstack([cos, cos]).astype(np.float32),
            "sin": np.dstack([-sin, sin]).astype(np.float32),
        }

    def _attend(
        self, layer: int, feeds: Sequence[Feed], spans: Sequence[slice], query: Floats, *new: Floats
    ) -> Floats:
        queries = query.reshape(len(query), self._heads, -1, self._size).swapaxes(0, 1)
        attend = partial(_attend, layer, feeds, spans, queries, np.stack(new).swapaxes(1, 2))
        return np.concatenate(list(self._map(attend, self._lanes))).swapaxes(0, 1).reshape(len(query), -1)


def _attend(
    layer: int, feeds: Sequence[Feed], spans: Sequence[slice], queries: Floats, new: Floats, heads: slice
) -> Floats:
    """For some key heads. A prefix is read once for all its sequences (Hydragen; Juravsky et al., 2024)."""
    queries = queries[heads]
    sharing: dict[Memory, list[int]] = defaultdict(list)
    attended, masses = np.empty_like(queries), np.empty((*queries.shape[:-1], 1), np.float32)
    for feed, span in zip(feeds, spans, strict=True):
        memory, count = feed.memory, len(feed.tokens)
        cells = memory.cells[layer, :, heads, : memory.length + count]
        cells[:, :, memory.length :] = new[:, heads, span]
        attended[:, span], masses[:, span] = _weigh(queries[:, span], cells, causal=count > 1)
        if memory.prefix:
            sharing[memory.prefix] += range(span.start, span.stop)
    for prefix, rows in sharing.items():
        shared, mass = _weigh(queries[:, rows], prefix.cells[layer, :, heads], causal=False)
        share = np.exp(mass - np.logaddexp(mass, masses[:, rows]))
        attended[:, rows] += share * (shared - attended[:, rows])
    return attended


def _weigh(queries: Floats, cells: Floats, causal: bool) -> tuple[Floats, Floats]:
    """Softmax attention, and the logarithm of its denominator, by which two stretches are merged."""
    heads, count, group, size = queries.shape
    scores = queries.reshape(heads, -1, size) @ cells[0].swapaxes(1, 2)
    if causal:
        scores[:, :, -count:] += _future(count, group)
    peak = scores.max(axis=2, keepdims=True)
    scores -= peak
    total = np.exp(scores, out=scores).sum(axis=2, keepdims=True)
    mass = peak + np.log(total)
    return (scores @ cells[1] / total).reshape(queries.shape), mass.reshape(heads, count, group, 1)


@cache
def _future(count: int, group: int) -> Floats:
    return np.triu(np.full((count, count), -np.inf, np.float32), 1).repeat(group, axis=0)


@cache
def _session_options(threads: int) -> onnxruntime.SessionOptions:
    """The stages run in turn, so they share one pool of memory, and their threads sleep in between."""
    arena = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    where = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(where, onnxruntime.OrtArenaCfg(0, -1, -1, -1))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_mem_pattern = threads, False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    return options
