"""How many replicas each pool should have.

The writers lead: they follow the backlog, as far as the GPUs allow, and each brings a runner. The other
pools grow while items queue in them, and shrink with the writers. Serve's own autoscaler sees only the
calls in flight, which the runners bound, and knows of no budget across pools.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

from .packing import Share, fits, within_gpus
from .workers import Pool

# A shard of the gpu preset is about a minute of one GPU, and a new replica takes minutes to load.
_SHARDS_WORTH_A_REPLICA = 4
# A cluster that can grow is asked for this many writers at first, and then for twice as many as it has given.
_FIRST_ORDER = 8
# Texts in flight, on average, that show one replica of a scoring pool to be behind.
_CROWDED = 32
_WINDOW_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Scene:
    now: float
    shards_left: int
    running: Mapping[str, int]
    load: Mapping[str, int]
    nodes: Sequence[Share] | None
    """None if the cluster can add more."""
    rivals: Sequence[int | None] = ()
    """The writers that each other run has or has asked for. None if one of its pools still waits for room."""


class Scaler:
    def __init__(
        self,
        pools: Sequence[Pool],
        shares: Mapping[str, Share],
        max_gpus: int | None,
        patience: float,
        max_writers: int | None = None,
    ) -> None:
        self.leaders = [pool for pool in pools if pool.leads] or list(pools[:1])
        self.wanted = {pool.name: 1 for pool in pools}
        self._followers = [pool for pool in pools if pool not in self.leaders]
        self._shares, self._max_gpus, self._patience = shares, max_gpus, patience
        ceilings = [pool.size.max_replicas for pool in self.leaders] + ([max_writers] if max_writers else [])
        self._max_writers = min(ceilings, default=1)
        self._loads: list[Mapping[str, int]] = []
        self._window_began: float | None = None
        self._whole_at: float | None = None

    def decide(self, scene: Scene) -> dict[str, int]:
        if all(scene.running.get(name) for name in self.wanted):
            self._whole_at = scene.now
            self._grow_followers(scene)
            self._move_leaders(scene)
        else:
            # A pool with no replica gets the next free machine, and in the end the others' spare ones.
            starved = self._whole_at is None or scene.now - self._whole_at > self._patience / 2
            self.wanted = {
                name: 1 if starved else max(1, min(wanted, scene.running.get(name, 0)))
                for name, wanted in self.wanted.items()
            }
            self._loads, self._window_began = [], None
        return dict(self.wanted)

    def writers(self, counts: Mapping[str, int]) -> int:
        return min((counts.get(pool.name, 0) for pool in self.leaders), default=1)

    def _move_leaders(self, scene: Scene) -> None:
        before = self.writers(self.wanted)
        backlog = min(max(before, scene.shards_left // _SHARDS_WORTH_A_REPLICA), scene.shards_left)
        after = max(1, min(backlog, self._room_for_writers(scene)))
        self.wanted |= {pool.name: after for pool in self.leaders}
        if self.writers(self.wanted) < before and after == scene.shards_left:
            self.wanted |= {p.name: ceil(self.wanted[p.name] * after / before) for p in self._followers}

    def _room_for_writers(self, scene: Scene) -> int:
        most = self._max_writers
        if scene.nodes is None and not self._max_gpus:
            most = min(most, max(_FIRST_ORDER, 2 * self.writers(scene.running), self.writers(self.wanted)))

        def room(nodes: Sequence[Share] | None, gpus: int | None) -> int:
            counts = range(1, most + 1)
            return bisect_left(counts, True, key=lambda n: not self._fit(self._with_writers(n), nodes, gpus))

        if scene.nodes is None or not scene.rivals:
            return room(scene.nodes, self._max_gpus)
        alone = room(scene.nodes, None)
        taken = sum(alone if writers is None else writers for writers in scene.rivals)
        fair = max(alone // (1 + len(scene.rivals)), alone - taken)
        return min(fair, room(None, self._max_gpus))

    def _grow_followers(self, scene: Scene) -> None:
        self._loads.append(scene.load)
        self._window_began = scene.now if self._window_began is None else self._window_began
        if scene.now - self._window_began < _WINDOW_SECONDS:
            return
        for pool in self._followers:
            replicas = self.wanted[pool.name]
            load = sum(each.get(pool.name, 0) for each in self._loads) / len(self._loads)
            if scene.running[pool.name] >= replicas and load > replicas * max(_CROWDED, pool.concurrency):
                self._grow(pool, scene)
        self._loads, self._window_began = [], None

    def _grow(self, pool: Pool, scene: Scene) -> None:
        """By half. It may cost the run a writer, which could not have been kept busy anyway."""
        replicas, writers = self.wanted[pool.name], self.writers(self.wanted)
        most = min(ceil(1.5 * replicas), pool.size.max_replicas, writers if pool.size.gpus else 2 * replicas)
        for count in range(most, replicas, -1):
            wanted = self._with_writers(max(1, writers - 1)) | {pool.name: count}
            if self._fit(wanted, scene.nodes, self._max_gpus):
                self.wanted[pool.name] = count
                return

    def _with_writers(self, count: int) -> dict[str, int]:
        return self.wanted | {pool.name: count for pool in self.leaders}

    def _fit(self, counts: Mapping[str, int], nodes: Sequence[Share] | None, gpus: int | None) -> bool:
        replicas = [(self._shares[name], count) for name, count in counts.items()]
        return (nodes is None or fits(replicas, nodes)) and (gpus is None or within_gpus(replicas, gpus))
