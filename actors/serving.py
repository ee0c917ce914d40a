"""Pools as Ray Serve deployments, with no HTTP proxy."""

import asyncio
import logging
import time
import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import ray
from ray import serve
from ray.exceptions import RayActorError, RayTaskError
from ray.serve.handle import DeploymentHandle

from ..rules.errors import Outage, UsageError
from .session import ray_session
from .settings import ClusterSettings
from .workers import Call, Pool

_QUIET = {"log_level": "WARNING", "enable_access_log": False}
# Long enough for a lost GPU node to be replaced and load its model.
_PATIENCE_SECONDS = 900


class Replica:
    async def __init__(self, pool: Pool) -> None:  # type: ignore[misc]
        self._refusal: Exception | None = None
        try:
            self._worker = await pool.open()
        except (UsageError, Outage) as error:
            # Raised here, it would be retried for minutes and reach the user as a deployment log.
            self._refusal = error

    async def __call__(self, operation: str | None, argument: Any) -> Any:
        if self._refusal:
            raise self._refusal
        return None if operation is None else await self._worker.call(operation, argument)

    async def check_health(self) -> None:
        if not self._refusal:
            await self._worker.check()


class RemotePool:
    """Serve does not retry the calls in flight on a replica that dies, so this does."""

    def __init__(self, name: str, handle: DeploymentHandle[Any]) -> None:
        self._name = name
        self._handle = handle

    async def __call__(self, operation: str | None, argument: Any) -> Any:
        deadline = None
        while True:
            try:
                return await unwrapped(self._handle.remote(operation, argument))
            except RayActorError as error:
                deadline = deadline or time.monotonic() + _PATIENCE_SECONDS
                if time.monotonic() > deadline:
                    raise Outage(f"The {self._name} pool's replicas keep dying.") from error
                await asyncio.sleep(1)


async def unwrapped(remote: Any) -> Any:
    """The result of a remote call, or the error that it raised as it was raised."""
    try:
        return await remote
    except RayTaskError as error:
        raise error.cause from error


@asynccontextmanager
async def pools_on_ray(pools: Sequence[Pool], cluster: ClusterSettings) -> AsyncIterator[dict[str, Call]]:
    assert cluster.ray is not None
    with ray_session(cluster.ray):
        if cluster.ray == "local":
            _refuse_if_too_big(pools)
        logging.getLogger("ray.serve").setLevel(logging.ERROR)
        await asyncio.to_thread(serve.start, proxy_location="Disabled", logging_config=_QUIET)
        run = uuid.uuid4().hex[:8]
        targets = [_target(pool, f"levelmill-{run}-{pool.name}") for pool in pools]
        try:
            handles = await asyncio.to_thread(serve.run_many, targets, wait_for_applications_running=False)
            remote = {p.name: RemotePool(p.name, handle) for p, handle in zip(pools, handles, strict=True)}
            await asyncio.gather(*(remote[pool.name](None, None) for pool in pools if not pool.on_demand))
            yield dict(remote)
        finally:
            for target in targets:
                await asyncio.to_thread(serve.delete, target.name, _blocking=False)


def _target(pool: Pool, name: str) -> serve.RunTarget:
    deployment = serve.deployment(
        Replica,
        name=pool.name,
        ray_actor_options={"num_cpus": pool.size.cpus, "num_gpus": pool.size.gpus},
        # Queueing in Serve's router costs CPU. The runners bound what is in flight.
        max_ongoing_requests=pool.concurrency * 8,
        autoscaling_config={
            "min_replicas": 0 if pool.on_demand else 1,
            "max_replicas": pool.size.max_replicas,
            "target_ongoing_requests": pool.concurrency,
        },
        graceful_shutdown_wait_loop_s=0.1,
        graceful_shutdown_timeout_s=2,
        logging_config=_QUIET,
    )
    return serve.RunTarget(deployment.bind(pool), name, route_prefix=None)


def _refuse_if_too_big(pools: Sequence[Pool]) -> None:
    available = ray.cluster_resources()
    needs = {"CPU": sum(pool.size.cpus for pool in pools), "GPU": sum(pool.size.gpus for pool in pools)}
    for resource, needed in needs.items():
        if needed > available.get(resource, 0):
            raise UsageError(
                f"The pools need {needed:g} {resource}s and this machine has {available.get(resource, 0):g}; "
                "use --preset cpu, or lower their sizes under `cluster` in --config."
            )
