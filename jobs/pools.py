"""The pools that a command's settings call for."""

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec

from ..actors.settings import PoolSettings
from ..actors.toolbox import LEXICAL, SCORERS
from ..actors.workers import BatchWorker, EngineWorker, Pool
from ..methods.tools import Role
from ..models.hub import revision_of
from ..rules.errors import UsageError
from .settings import Settings


def engine_pools(settings: Settings, roles: Sequence[Role]) -> list[Pool]:
    engine, size = settings.engine, settings.cluster.engine
    if roles and engine.kind == "vllm" and settings.cluster.ray in (None, "local") and not find_spec("vllm"):
        raise UsageError("vLLM is not installed. Install levelmill's `gpu` extra, or pass --preset cpu.")
    if engine.tensor_parallel > 1 and size.gpus:
        size = PoolSettings(**size.model_dump() | {"gpus": engine.tensor_parallel})
    return [Pool(role, partial(EngineWorker.open, engine), size, engine.concurrency) for role in roles]


def scoring_pools(settings: Settings) -> list[Pool]:
    return [
        Pool(SCORERS, partial(BatchWorker.open, _scorers, settings), settings.cluster.scorers),
        Pool(LEXICAL, partial(BatchWorker.open, _lexical, settings), settings.cluster.lexical),
    ]


def model_revisions(settings: Settings, roles: Sequence[Role]) -> dict[str, str]:
    """Also the first check that each model exists, before any is downloaded."""
    revisions = {}
    engine = settings.engine
    if roles and engine.model and engine.kind != "endpoint":
        revisions[engine.model] = revision_of(engine.model, "--model", engine.revision)
    revisions[settings.meaning.model] = revision_of(settings.meaning.model, "meaning.model")
    return revisions


# Imported in the replica, so that a cluster's driver never loads the libraries behind them.


def _scorers(settings: Settings) -> object:
    from ..actors.scorers import Scorers

    return Scorers(settings.classifier, settings.meaning, "cuda" if settings.cluster.scorers.gpus else "cpu")


def _lexical(settings: Settings) -> object:
    from ..actors.lexical import Lexical

    return Lexical()
