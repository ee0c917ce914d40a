"""Where a run's work is done, and with how much."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator

from ..rules.section import Section


class PoolSettings(Section):
    """One replica's share of a Ray cluster, and the most replicas to start."""

    cpus: NonNegativeFloat = 0.25
    gpus: NonNegativeFloat = 0
    max_replicas: PositiveInt = 1

    @field_validator("gpus")
    @classmethod
    def _whole_above_one(cls, gpus: float) -> float:
        if gpus > 1 and gpus % 1:
            raise ValueError("give a share of one GPU, or a whole number")
        return gpus


class ClusterSettings(Section):
    ray: str | None = None
    """`local`, `auto` or a cluster's address. None runs everything in this process."""
    items: PositiveInt = 64
    """Items that one shard runner has in flight."""
    runners: PositiveInt = 1
    """The fewest shard runners on Ray. There is also one for each replica of the language model."""
    max_runners: PositiveInt | None = None
    patience: PositiveFloat = 900
    """Seconds with no progress before the run stops. By default a lost GPU node can be replaced in time."""
    lease: PositiveFloat = 60
    """Seconds of silence from the driver before a shared cluster removes its pools."""
    autoscaling: bool | None = None
    """Whether the cluster adds nodes on demand. None asks Ray, which can tell only of its autoscaler v2."""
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
    failed_share: float = Field(default=0.95, gt=0, le=1)
    """The run stops if more than this share of its first few hundred items fail."""
