"""Simplifying or checking as one step of a Ray Data pipeline. Each actor holds its own copy of the models."""

import asyncio
from collections.abc import AsyncIterator

import pyarrow as pa
from ray.data import ActorPoolStrategy, Dataset

from .in_memory import MakeJob, Session, read_table, require_target
from .settings import Settings

__all__ = ["Dataset", "map_dataset"]

# Batches overlap, so that the slowest row of one does not leave the engine idle.
_BATCHES_IN_FLIGHT = 2


def map_dataset(dataset: Dataset, make_job: MakeJob, settings: Settings, workers: int) -> Dataset:
    local = settings.model_copy(update={"cluster": settings.cluster.model_copy(update={"ray": None})})
    sizes = [pool.size for pool in make_job(local).pools]
    return dataset.map_batches(
        _Step,
        fn_constructor_args=(make_job, local),
        batch_size=settings.cluster.items,
        batch_format="pyarrow",
        compute=ActorPoolStrategy(min_size=1, max_size=workers),
        num_cpus=_whole_if_many(sum(size.cpus for size in sizes)),
        num_gpus=_whole_if_many(sum(size.gpus for size in sizes)),
        max_concurrency=_BATCHES_IN_FLIGHT,
    )


def _whole_if_many(amount: float) -> float:
    """Ray takes a fraction of one GPU, but not of several."""
    return amount if amount < 1 else round(amount)


class _Step:
    def __init__(self, make_job: MakeJob, settings: Settings) -> None:
        self._settings = settings
        self._job = make_job(settings)
        self._session = Session(self._job)

    async def __call__(self, batch: pa.Table) -> AsyncIterator[pa.Table]:
        records, with_others = read_table(batch, self._settings)
        require_target(records, self._settings, "a target")
        yield with_others(await asyncio.wrap_future(self._session.submit(self._job, records)))
