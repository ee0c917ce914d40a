"""Where a run's work is done, and with how much."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from ..rules.section import Section


class PoolSettings(Section):
    """One replica's share of a Ray cluster, and the most replicas to start."""

    cpus: NonNegativeFloat = 0.25
    gpus: NonNegativeFloat = 0
    max_replicas: PositiveInt = 1


class ClusterSettings(Section):
    ray: str | None = None
    """`local`, `auto` or a cluster's address. None runs everything in this process."""
    items: PositiveInt = 64
    """Items that one shard runner has in flight."""
    runners: PositiveInt = 1
    engine: PoolSettings = PoolSettings(cpus=0.5)
    second_writer: PoolSettings | None = None
    referee: PoolSettings | None = None
    """These two default to `engine`."""
    scorers: PoolSettings = PoolSettings()
    lexical: PoolSettings = PoolSettings()


class LimitSettings(Section):
    """What one command may spend."""

    gpus: PositiveInt | None = None
    hours: PositiveFloat | None = None
    tokens: PositiveInt | None = None
