"""A method's tools, made from pools wherever those run."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ..methods.tools import Role, Tools
from .batching import Batcher
from .settings import ClusterSettings, PoolSettings
from .workers import Call

SCORERS, LEXICAL = "scorers", "lexical"
# Large enough to fill a GPU and to spread a call's fixed cost, small enough to return in seconds on a CPU.
_BATCH = 128


def batched(call: Call, operation: str, size: PoolSettings) -> Batcher[Any]:
    return Batcher(partial(call, operation), _BATCH, lanes=2 * size.max_replicas - 1)


def make_tools(pools: Mapping[str, Call], cluster: ClusterSettings) -> Tools:
    scorers = partial(batched, pools[SCORERS], size=cluster.scorers)
    lexical = partial(batched, pools[LEXICAL], size=cluster.lexical)
    writer = pools.get(Role.WRITER)
    return Tools(
        # A role that has no model of its own has no pool, and shares the writer's.
        generate={role: partial(pools.get(role, writer), "generate") for role in Role} if writer else {},
        level=scorers("level"),
        meaning=scorers("meaning"),
        check=scorers("check"),
        vocabulary=lexical("vocabulary"),
        analyse=lexical("analyse"),
        parse=lexical("parse"),
        guard=lexical("guard"),
    )
