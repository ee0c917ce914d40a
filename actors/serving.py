"""Pools as Ray Serve deployments, with no HTTP proxy."""

import asyncio
import logging
import time
import uuid
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from typing import Any

import ray
from ray import serve
from ray.serve._private.common import DeploymentID
from ray.serve.context import _get_global_client
from ray.util import metrics

from ..corpus.store import Run
from ..rules.errors import Outage
from .capacity import Capacity, placement
from .inheritance import Inheritance
from .lease import leased
from .packing import Share
from .remote_runner import RemoteRunner
from .replica import RemotePool, Replica
from .runner import MakeWork, Runner, ShardRunner
from .scaling import Scaler, Scene
from .session import SERVE_TUNING, ray_session
from .settings import ClusterSettings, LimitSettings
from .workers import Call, Pool, patience_for

_QUIET = {"log_level": "WARNING", "enable_access_log": False}
_TUNED = {"runtime_env": {"env_vars": SERVE_TUNING}}
_LOOK_SECONDS = 2
# A first start also waits for machines to be set up and for models to download.
_PATIENCES_TO_START = 4


@asynccontextmanager
async def pools_on_ray(
    pools: Sequence[Pool], cluster: ClusterSettings, limits: LimitSettings
) -> AsyncIterator["OnRay"]:
    assert cluster.ray is not None
    with ray_session(cluster.ray) as private:
        site = OnRay(pools, cluster, limits)
        logging.getLogger("ray.serve").setLevel(logging.ERROR)
        await asyncio.to_thread(serve.start, proxy_location="Disabled", logging_config=_QUIET)
        with nullcontext() if private else leased(list(site.applications.values()), cluster.lease):
            await site.deploy()
            yield site


class OnRay:
    def __init__(self, pools: Sequence[Pool], cluster: ClusterSettings, limits: LimitSettings) -> None:
        self._pools, self._cluster, self._limits = pools, cluster, limits
        self._capacity = Capacity(pools, cluster)
        self._capacity.refuse_over_budget(limits.gpus)
        if refusal := self._capacity.impossible(shared=True):
            raise refusal
        self._patience = patience_for(pools, cluster)
        self._scaler = Scaler(pools, self._capacity.shares, limits.gpus, self._patience, cluster.max_runners)
        run = uuid.uuid4().hex[:8]
        self.applications = {pool.name: f"levelmill-{run}-{pool.name}" for pool in pools}
        self.calls: dict[str, Call] = {}
        self._runners, self._next_look = cluster.runners, 0.0
        self._rows = metrics.Counter("levelmill_rows", "Rows committed.", ("status",))
        self._tokens = metrics.Counter("levelmill_tokens", "Prompt and completion tokens.")
        self._shards = metrics.Gauge("levelmill_shards_left", "Shards not yet committed.")

    async def deploy(self) -> None:
        """One replica of each pool, and no second one until all have their first."""
        # Shares of a GPU are placed largest first, or two small ones could leave room for no large one.
        shares = self._capacity.shares
        sharing = [pool for pool in self._pools if 0 < shares[pool.name].gpus < 1]
        sharing.sort(key=lambda pool: -shares[pool.name].gpus)
        later = sharing[1:]
        for turn in ([pool for pool in self._pools if pool not in later], *([pool] for pool in later)):
            if turn:
                await self._start(turn)

    def runner(self, run: Run, make_work: MakeWork) -> Runner:
        make = partial(ShardRunner, run, make_work, self.calls, self._cluster.items, self._limits.tokens)
        # With no labels it reserves nothing, so that it can never take the place of a replica.
        share = Share(0.25, 0, "cpu") if self._capacity.labelled else Share(0, 0)
        return RemoteRunner(make, placement(share) | _TUNED, self._patience / 2)

    async def resize(self, shards_left: int, load: Counter[str]) -> int:
        if time.monotonic() >= self._next_look:
            await asyncio.to_thread(self._resize, shards_left, load)
            self._next_look = time.monotonic() + _LOOK_SECONDS
        return min(self._runners, self._cluster.max_runners or self._runners)

    def count(self, statuses: Mapping[str, int], tokens: int) -> None:
        for status, rows in statuses.items():
            self._rows.inc(rows, {"status": status})
        if tokens:
            self._tokens.inc(tokens)

    async def _start(self, pools: Sequence[Pool]) -> None:
        targets = [self._target(pool) for pool in pools]
        handles = await asyncio.to_thread(serve.run_many, targets, wait_for_applications_running=False)
        remote = {p.name: RemotePool(p.name, h, self._patience) for p, h in zip(pools, handles, strict=True)}
        self.calls |= remote
        loading = {asyncio.create_task(pool.ready()): name for name, pool in remote.items()}
        deadline, refusals = time.monotonic() + _PATIENCES_TO_START * self._patience, 0
        try:
            while loading:
                done, _ = await asyncio.wait(loading, timeout=_LOOK_SECONDS, return_when="FIRST_COMPLETED")
                for task in done:
                    del loading[task]
                    task.result()
                refusal = await asyncio.to_thread(lambda: self._capacity.impossible(bool(self._look()[1])))
                refusals = refusals + 1 if refusal else 0
                if refusal and refusals > 1:  # once may be the autoscaler's last word to another run
                    raise refusal
                if loading and time.monotonic() > deadline:
                    raise Outage(
                        f"The cluster gave the {', '.join(loading.values())} pool no replica in time."
                    )
        finally:
            for task in loading:
                task.cancel()

    def _target(self, pool: Pool) -> serve.RunTarget:
        stall = self._patience / 2
        deployment = serve.deployment(
            Replica,
            name=pool.name,
            ray_actor_options=placement(self._capacity.shares[pool.name]) | _TUNED,
            # Queueing in Serve's router costs CPU. The runners bound what is in flight.
            max_ongoing_requests=100_000,
            health_check_period_s=min(2, stall / 4),
            health_check_timeout_s=min(30, stall / 5),
            graceful_shutdown_wait_loop_s=0.1,
            graceful_shutdown_timeout_s=min(30, stall / 10),
            max_constructor_retry_count=5,
            logging_config=_QUIET,
        )
        name = self.applications[pool.name]
        return serve.RunTarget(
            deployment.bind(pool, stall, Inheritance()), name, None, external_scaler_enabled=True
        )

    def _resize(self, shards_left: int, load: Counter[str]) -> None:
        running, rivals = self._look()
        if len(running) < len(self._pools):
            raise Outage("The pools were removed from the cluster, by hand or because their lease ran out.")
        before, nodes = self._scaler.wanted.copy(), self._capacity.nodes(shared=bool(rivals))
        wanted = self._scaler.decide(Scene(time.monotonic(), shards_left, running, load, nodes, rivals))
        for name, replicas in wanted.items():
            if replicas != before[name]:
                _scale(DeploymentID(name, self.applications[name]), replicas)
        self._runners = max(self._cluster.runners, self._scaler.writers(running))
        self._shards.set(shards_left)

    def _look(self) -> tuple[dict[str, int], list[int | None]]:
        """Our pools' running replicas, and a `Scene`'s rivals."""
        leader = self._scaler.leaders[0].name if self._pools else None
        running, writers, waiting = {}, {}, set()
        for application, status in serve.status().applications.items():
            for name, deployment in status.deployments.items():
                states: Mapping[Any, int] = deployment.replica_states
                run = application.removesuffix(name)
                if application in self.applications.values():
                    running[name] = states.get("RUNNING", 0)
                elif application.startswith("levelmill-") and status.status != "DELETING":
                    if name == leader:
                        writers[run] = states.get("RUNNING", 0) + states.get("STARTING", 0)
                    if not states.get("RUNNING"):
                        waiting.add(run)
        return running, [None if run in waiting else writers[run] for run in writers.keys() | waiting]


def _scale(deployment: DeploymentID, replicas: int) -> None:
    """What Serve's REST call for external scalers does. That call needs the dashboard, which may be off."""
    client: Any = _get_global_client()
    ray.get(client._controller.update_deployment_replicas.remote(deployment, replicas))
