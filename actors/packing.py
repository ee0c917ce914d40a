"""Whether replicas fit on nodes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_ROUNDING = 1e-6


@dataclass(frozen=True, slots=True)
class Share:
    """What one replica takes, or what one node has."""

    cpus: float
    gpus: float
    kind: str | None = None
    """A node's label, or the label that a replica's node must have."""


def fits(replicas: Iterable[tuple[Share, int]], nodes: Sequence[Share]) -> bool:
    """Largest first, each on the first node with room. A share of a GPU cannot span two."""
    free = [_Room(node) for node in nodes]
    for share, count in sorted(replicas, key=lambda each: (-each[0].gpus, -each[0].cpus)):
        for room in free:
            while count and room.take(share):
                count -= 1
        if count:
            return False
    return True


def within_gpus(replicas: Iterable[tuple[Share, int]], gpus: int) -> bool:
    return fits(((Share(0, share.gpus), count) for share, count in replicas if share.gpus), [Share(0, gpus)])


class _Room:
    def __init__(self, node: Share) -> None:
        self._kind, self._cpus, self._whole = node.kind, node.cpus, int(node.gpus)
        self._parts: list[float] = []

    def take(self, share: Share) -> bool:
        if share.kind not in (None, self._kind) or share.cpus > self._cpus + _ROUNDING:
            return False
        if share.gpus and not self._take_gpus(share.gpus):
            return False
        self._cpus -= share.cpus
        return True

    def _take_gpus(self, gpus: float) -> bool:
        for index, left in enumerate(self._parts):
            if gpus <= left + _ROUNDING:
                self._parts[index] -= gpus
                return True
        if self._whole < max(1, gpus):
            return False
        self._whole -= max(1, int(gpus))
        if gpus < 1:
            self._parts.append(1 - gpus)
        return True
