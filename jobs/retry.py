"""--retry-failed: redo a finished run's failed rows, with other settings if they are given."""

from collections.abc import Sequence

from ..corpus.inputs import find_inputs
from ..corpus.manifest import Retry, describe_change
from ..corpus.retries import left_to_do, next_generation, plan_retry, unfinished_retry
from ..corpus.store import Run, Shard
from ..methods.catalogue import find_method
from ..rules.errors import UsageError
from .identity import identity, recorded
from .pools import model_revisions, served_models
from .progress import console
from .settings import Settings


def begin_retry(run: Run, inputs: Sequence[str], settings: Settings) -> tuple[list[Shard], Settings]:
    """The shards to do, and the settings to do them with. The same settings again resume a retry."""
    _check(run, settings)
    asked = identity(settings)
    roles = find_method(settings.method).roles
    models = model_revisions(settings, roles) | served_models(settings, roles)
    retry = unfinished_retry(run)
    if not retry or (retry.asked.identity, retry.asked.models) != (asked, models):
        generation = next_generation(run)
        wanted = Retry(generation=generation, settings=recorded(settings), identity=asked, models=models)
        retry = plan_retry(run, wanted, find_inputs(inputs, exclude=run.url))
    if not retry:
        console.print("No row has failed.")
        return [], settings
    run.reopen(retry.asked)
    shards, first = left_to_do(run, retry), run.manifest()
    kept = {key: first.identity.get(key) for key in ("target", "reading")}
    changes = first.changes(first.model_copy(update={"identity": asked | kept}))
    console.print(
        "; ".join([f"Retrying {sum(shard.rows for shard in shards):,} failed rows", *changes]) + "."
    )
    # With the same seeds, a retry would only repeat the samples that failed.
    return shards, settings.model_copy(update={"seed": settings.seed + retry.asked.generation})


def _check(run: Run, settings: Settings) -> None:
    manifest = run.manifest()
    if manifest.command != "simplify":
        raise UsageError(f"--retry-failed: {run.url} is a run of `{manifest.command}`, not of `simplify`")
    if run.pending():
        raise UsageError(f"--retry-failed: {run.url} is not finished; run the command without it first")
    before, now = manifest.identity["target"], identity(settings)["target"]
    if now and now != before:
        raise UsageError(f"--retry-failed keeps each row's target, but {describe_change('it', before, now)}")
