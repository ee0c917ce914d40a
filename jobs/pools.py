"""The pools that a command's settings call for."""

import random
from collections.abc import Sequence
from functools import partial
from typing import Any

from ..actors.settings import PoolSettings
from ..actors.toolbox import LEXICAL, SCORERS
from ..actors.workers import BatchWorker, EngineWorker, Pool
from ..methods.tools import Role
from ..models.checker import checker_revision
from ..models.engines.settings import SERVED, EngineSettings
from ..models.hub import revision_of
from ..rules.errors import UsageError
from .gpus import find_gpu, gpu_preset_lacks
from .progress import console
from .settings import Settings
from .waiting import run_to_end


def engine_pools(settings: Settings, roles: Sequence[Role]) -> list[Pool]:
    engines = _engines(settings, roles)
    memory = sum(engine.gpu_memory for engine in engines.values() if engine.kind == "vllm")
    if settings.cluster.ray is None and memory > 1:
        raise UsageError(
            f"This method's language models would take {memory:.0%} of one GPU's memory; "
            "lower each one's gpu_memory in --config, or use --ray local with several GPUs."
        )
    return [_engine_pool(settings, role, engine) for role, engine in engines.items()]


def _engines(settings: Settings, roles: Sequence[Role]) -> dict[Role, EngineSettings]:
    """The roles that have a pool of their own."""
    own = {Role.SECOND_WRITER: settings.second_writer, Role.REFEREE: settings.referee}
    others = {
        role: engine for role, engine in own.items() if role in roles and engine and engine != settings.engine
    }
    return {Role.WRITER: settings.engine, **others} if roles else {}


def _engine_pool(settings: Settings, role: Role, engine: EngineSettings) -> Pool:
    cluster = settings.cluster
    if engine.kind == "vllm" and cluster.ray in (None, "local"):
        _check_this_machine(engine)
    key = "engine" if role == Role.WRITER else role.value
    size: PoolSettings = getattr(cluster, key) or cluster.engine
    if engine.endpoint or engine.tensor_parallel > 1:
        size = size.model_copy(update={"gpus": 0 if engine.endpoint else engine.tensor_parallel})
    if engine.kind == "vllm" and cluster.ray and 0 < size.gpus < engine.gpu_memory:
        raise UsageError(
            f"{key}.gpu_memory ({engine.gpu_memory:g}) is more than its share of a GPU, cluster.{key}.gpus "
            f"({size.gpus:g}), so a pool beside it would run out of memory; lower one or raise the other."
        )
    return Pool(
        role.value,
        partial(EngineWorker.open, engine),
        size,
        engine.concurrency,
        on_demand=role == Role.REFEREE,
        leads=role != Role.REFEREE,
        silence=engine.patience if engine.endpoint else 0,
    )


def _check_this_machine(engine: EngineSettings) -> None:
    if lack := gpu_preset_lacks():
        raise UsageError(f"vLLM cannot run here: {lack}. Mend that, or pass --preset cpu or --endpoint.")
    if gpu := find_gpu():
        console.print(
            f"{gpu.name}, {gpu.gib:.0f} GB: {engine.model} takes {engine.gpu_memory:.0%} of the memory, "
            f"and {engine.concurrency} requests at once."
        )


def scoring_pools(settings: Settings) -> list[Pool]:
    return [
        Pool(SCORERS, partial(BatchWorker.open, _scorers, settings, probe=_score), settings.cluster.scorers),
        Pool(LEXICAL, partial(BatchWorker.open, _lexical, settings), settings.cluster.lexical),
    ]


def model_revisions(settings: Settings, roles: Sequence[Role]) -> dict[str, str]:
    """Also the first check that each model exists, before any is downloaded."""
    revisions = {
        engine.model: revision_of(engine.model, "--model", engine.revision)
        for engine in _engines(settings, roles).values()
        if engine.model and engine.kind != "endpoint"
    }
    revisions |= {name: revision_of(name, "--classifier") for name in settings.classifier.models}
    revisions[settings.meaning.model] = revision_of(settings.meaning.model, "meaning.model")
    revisions[settings.meaning.entailment] = checker_revision(settings.meaning.entailment)
    return revisions


def served_models(settings: Settings, roles: Sequence[Role]) -> dict[str, str]:
    """The models that the user left to an endpoint, so that a resume can tell if it now serves another."""
    return {
        SERVED if role == Role.WRITER else f"{SERVED} for {role}": run_to_end(_served_model(engine))
        for role, engine in _engines(settings, roles).items()
        if not engine.model
    }


async def _served_model(settings: EngineSettings) -> str:
    from ..models.engines.endpoint import start

    engine = await start(settings)
    await engine.close()
    return engine.model


# Imported in the replica, so that a cluster's driver never loads the libraries behind them.


def _scorers(settings: Settings) -> object:
    from ..actors.scorers import Scorers

    on_gpu = settings.cluster.scorers.gpus
    scorers = Scorers(settings.classifier, settings.meaning, "cuda" if on_gpu else "cpu")
    if on_gpu:
        _score(scorers)
    return scorers


def _score(scorers: Any) -> None:
    """A new sentence each time, so that no cache answers for a model."""
    number = random.randrange(10**6)
    source, rewrite = f"The town purchased {number} buses.", f"The town bought {number} buses."
    scorers.level([(source,)])
    scorers.meaning([(source, rewrite)])
    scorers.check([(source, rewrite)])


def _lexical(settings: Settings) -> object:
    from ..actors.lexical import Lexical

    return Lexical(settings.lexical, "cuda" if settings.cluster.lexical.gpus else "cpu")
