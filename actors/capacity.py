"""What a Ray cluster has, whether it can grow, and which of its nodes a pool belongs on."""

import time
from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import ray
from ray.autoscaler.v2.utils import is_autoscaler_v2
from ray.core.generated.autoscaler_pb2 import GetClusterStatusReply  # type: ignore[attr-defined]
from ray.experimental.internal_kv import internal_kv_get_gcs_client

from ..rules.errors import UsageError
from .packing import Share, fits, within_gpus
from .settings import ClusterSettings
from .workers import Pool

LABEL = "levelmill/node"
"""cluster.yaml labels each node `head`, `engine`, `scorers` or `cpu`. With none, any node will do."""

# The autoscaler says that it is at its limit only while something is asked of it, so this is remembered.
_FULL_SECONDS = 600
_SMALLER = "lower the pools' `cpus` and `gpus` under `cluster` in --config"


def shares_on(nodes: Sequence[Share], pools: Sequence[Pool]) -> dict[str, Share]:
    """Where a writer spans all of a node's GPUs, the scorers reserve none, and use the memory it leaves."""
    labelled = any(node.kind for node in nodes)
    widest = max((pool.size.gpus for pool in pools), default=0)
    spans = not labelled and widest > 1 and {node.gpus for node in nodes if node.cpus} == {widest}
    return {
        pool.name: Share(pool.size.cpus, 0) if spans and pool.size.gpus < 1 else share_of(pool, labelled)
        for pool in pools
    }


def share_of(pool: Pool, labelled: bool) -> Share:
    """On labelled nodes no two pools share a GPU, so each replica takes a whole one."""
    size = pool.size
    if not labelled:
        return Share(size.cpus, size.gpus)
    kind = "cpu" if not size.gpus else "engine" if pool.leads else "scorers"
    return Share(size.cpus, ceil(size.gpus), kind)


def placement(share: Share) -> dict[str, Any]:
    selector = {"label_selector": {LABEL: share.kind}} if share.kind else {}
    return {"num_cpus": share.cpus, "num_gpus": share.gpus, **selector}


def live_nodes() -> list[Share]:
    return [
        Share(node["Resources"].get("CPU", 0), node["Resources"].get("GPU", 0), node["Labels"].get(LABEL))
        for node in ray.nodes()  # type: ignore[no-untyped-call]
        if node["Alive"]
    ]


class Capacity:
    def __init__(self, pools: Sequence[Pool], cluster: ClusterSettings) -> None:
        nodes = live_nodes()
        self.labelled = any(node.kind for node in nodes)
        self.shares = shares_on(nodes, pools)
        asked = cluster.autoscaling
        self._grows = cluster.ray != "local" and (is_autoscaler_v2(True) if asked is None else asked)
        self._full_until = 0.0

    def nodes(self, shared: bool) -> list[Share] | None:
        """None if it can be asked for more. Runs that share it divide it once it is at its limit."""
        if self._grows and shared:
            state = _autoscaler_state()
            if state.infeasible_resource_requests and not _launching(state):
                self._full_until = time.monotonic() + _FULL_SECONDS
        full = not self._grows or (shared and time.monotonic() < self._full_until)
        return live_nodes() if full else None

    def refuse_over_budget(self, max_gpus: int | None) -> None:
        if max_gpus and not within_gpus(_one_each(self.shares), max_gpus):
            raise UsageError(
                f"--max-gpus {max_gpus} is too few for one replica of each pool ({_listed(self.shares)}); "
                f"raise it, or {_SMALLER}."
            )

    def impossible(self, shared: bool) -> UsageError | None:
        """Whether the cluster can never hold one replica of each pool, whatever else has finished."""
        nodes = live_nodes()
        if fits(_one_each(self.shares), nodes) or (self._grows and not self._declined(shared)):
            return None
        has = f"{sum(node.cpus for node in nodes):g} CPUs and {sum(node.gpus for node in nodes):g} GPUs"
        return UsageError(
            f"One replica of each pool ({_listed(self.shares)}) does not fit: Ray has {has}"
            f"{', and its autoscaler can add no node that would do' if self._grows else ''}. "
            f"Use --preset cpu or --endpoint, or {_SMALLER}."
        )

    def _declined(self, shared: bool) -> bool:
        state = _autoscaler_state()
        ours = {(share.cpus, share.gpus) for share in self.shares.values()}
        bundles = (request.resources_bundle for request in state.infeasible_resource_requests)
        declined = any((bundle.get("CPU", 0), bundle.get("GPU", 0)) in ours for bundle in bundles)
        # The nodes that another run has ordered count against the limit, and may do for us later.
        return declined and not (shared and _launching(state))


def _autoscaler_state() -> Any:
    reply = internal_kv_get_gcs_client().get_cluster_status(timeout_s=60)  # type: ignore[no-untyped-call]
    return GetClusterStatusReply.FromString(reply).autoscaling_state


def _launching(state: Any) -> bool:
    return bool(state.pending_instances or state.pending_instance_requests)


def _one_each(shares: Mapping[str, Share]) -> list[tuple[Share, int]]:
    return [(share, 1) for share in shares.values()]


def _listed(shares: Mapping[str, Share]) -> str:
    return "; ".join(
        f"{name}: {share.cpus:g} CPU" + (f", {share.gpus:g} GPU" if share.gpus else "")
        for name, share in shares.items()
    )
