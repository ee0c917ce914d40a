"""The driver of `pairs`. The first pass is a run of its own under RUN/mining; the second is RUN."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ...actors.crew import Job
from ...actors.session import one_session
from ...corpus.inputs import InputFile, find_inputs
from ...corpus.ledger import read_progress
from ...corpus.readers import check_input
from ...corpus.settings import ReadSettings
from ...corpus.shards import Begun, Shard
from ...corpus.store import PROGRESS, Run
from ...kazakh.mining.mine import Mine
from ...kazakh.pairs import SCHEMA
from ...kazakh.summary import is_check, summarise
from ...kazakh.verdict.filters import PairStatus
from ...methods.tools import Role
from ...models.hub import pinned, revision_of
from ...rules.errors import UsageError
from ..check import with_rewrites
from ..driver import resumed_preset, work_through
from ..identity import recorded
from ..pools import served_models
from ..progress import console
from ..settings import Layer, Settings
from .jobs import checking_job, storing_job, tally_with_begun, writing_job
from .mining import count_words, excluded_sentences, mine_sentences, mined_files, score_words
from .settings import mining_identity, pairs_settings, writing_identity


def pairs(
    inputs: Sequence[str],
    output: str,
    flags: Layer,
    config: Path | Layer | None = None,
    mine_only: bool = False,
) -> Run:
    began, run = time.monotonic(), Run(output)
    settings = pairs_settings(flags, config, resumed_preset(run), writes=not mine_only)
    mine = Mine(run.url, settings.kazakh)
    files = find_inputs(inputs, exclude=run.url)
    _check(mine, files, settings, mine_only)
    with one_session(settings.cluster.ray):
        with _undone_if_refused(run, mine):
            _begin(run, settings, mine_only)
            count_words(mine, files, settings)
        mining = mine_sentences(mine, settings)
        # Opened anew, so that no refusal from here on takes the mined run for one that can be removed.
        run = Run(output)
        if mine_only:
            _write(run, mine, settings, storing_job(settings), limit=settings.kazakh.max_pairs)
        else:
            _write_pairs(run, mine, settings, replace(writing_job(mine, settings, run), began=began))
    if not run.finished():
        run.finish(summarise(run, mining))
    return run


def check(inputs: Sequence[str], output: str, flags: Layer, config: Path | Layer | None = None) -> Run:
    """`check --language kk`: pairs whose rows bring their own rewrite. Their sources are the corpus."""
    run = Run(output)
    settings = with_rewrites(pairs_settings(flags, config, resumed_preset(run), writes=False))
    mine, files = Mine(run.url, settings.kazakh), find_inputs(inputs, exclude=run.url)
    check_input(files[0], settings.reading)
    identity = mining_identity(settings) | {"filters": settings.kazakh.filters.model_dump(mode="json")}
    with one_session(settings.cluster.ray):
        with _undone_if_refused(run, mine):
            run.begin("pairs", recorded(settings) | {"engine": None}, identity)
            _record_models(run, settings, writes=False)
            count_words(mine, files, settings)
        score_words(mine, settings)
        run.plan(files, settings.reading, settings.kazakh.shard_rows, settings.shards.characters)
        work_through(run, checking_job(mine, settings))
    if not run.finished():
        run.finish(summarise(run, {}))
    return run


@contextmanager
def _undone_if_refused(run: Run, mine: Mine) -> Iterator[None]:
    try:
        yield
    except UsageError:
        mine.counting.abandon()
        if not mine.counting.exists():
            mine.place.sweep("")
            run.abandon()
        raise


def _write_pairs(run: Run, mine: Mine, settings: Settings, job: Job) -> None:
    if _reopen_unwritten(run, settings.kazakh.max_pairs):
        _record_models(run, settings)
    _write(run, mine, settings, job)
    # A pair that was lost with its runner has been counted, and is then made up for.
    while _reopen_unwritten(run, settings.kazakh.max_pairs):
        _write(run, mine, settings, job)


def _check(mine: Mine, files: Sequence[InputFile], settings: Settings, mine_only: bool) -> None:
    """Whatever can be refused is refused before the corpus is read."""
    check_input(files[0], settings.reading)
    if settings.kazakh.exclude and not next(excluded_sentences(settings), None):
        raise UsageError(f"--exclude: no text in {', '.join(settings.kazakh.exclude)}")
    if not mine_only:
        writing_job(mine, settings, None)


def _begin(run: Run, settings: Settings, mine_only: bool) -> None:
    mining = mining_identity(settings)
    writing = {} if mine_only else writing_identity(settings)
    if run.exists() and (manifest := run.manifest()).command == "pairs" and not is_check(manifest):
        earlier = {key: value for key, value in manifest.identity.items() if key not in mining}
        if writing != earlier and not _has_written(run):
            # Mining is not lost to a change of model, nor to a mistake in naming one.
            run.amend(identity={key: manifest.identity[key] for key in mining} | writing, models={})
        elif mine_only and earlier:
            raise UsageError(f"{run.url} already holds pairs; drop --mine-only or use a new -o")
    used = recorded(settings) | ({"engine": None} if mine_only else {})
    run.begin("pairs", used, mining | writing)
    run.amend(settings=used)
    if not mine_only and not run.finished():
        _record_models(run, settings)


def _has_written(run: Run) -> bool:
    tally = tally_with_begun(run)
    return tally.rows > tally.statuses[PairStatus.MINED] or read_progress(run).live


def _record_models(run: Run, settings: Settings, writes: bool = True) -> None:
    engine, encoder = settings.engine, settings.kazakh.filters.meaning_model
    with pinned(run.manifest().models):
        revisions = {encoder: revision_of(encoder, "kazakh.filters.meaning_model")}
        if writes and engine.model and engine.kind != "endpoint":
            revisions[engine.model] = revision_of(engine.model, "--model", engine.revision)
    run.record_models(revisions | served_models(settings, [Role.WRITER] if writes else []))


def _write(run: Run, mine: Mine, settings: Settings, job: Job, limit: int | None = None) -> None:
    if files := mined_files(mine):
        run.plan(files, ReadSettings(limit=limit), settings.kazakh.shard_rows, settings.shards.characters)
    else:
        run.commit(Shard("00000000", 0), SCHEMA.empty_table())
    run.amend(inputs=mine.counting.manifest().inputs)
    if job.pools and run.pending():
        console.print(f"Simplifying with {settings.engine.model or settings.engine.endpoint}.")
    work_through(run, job)


def _reopen_unwritten(run: Run, max_pairs: int | None) -> bool:
    """Takes back the shards that --mine-only or a lower --max-pairs left unwritten, keeping their pairs."""
    counts = tally_with_begun(run).statuses
    if not counts[PairStatus.MINED] or (max_pairs and counts[PairStatus.KEPT] >= max_pairs):
        return False
    run.place.delete(["_SUCCESS", "summary.json", PROGRESS])
    shards = run.committed()
    for shard, table in zip(shards, run.tables(["status"], shards), strict=True):
        statuses = table["status"].to_pylist()
        if PairStatus.MINED in statuses:
            if written := statuses.index(PairStatus.MINED):
                run.place.replace(shard.begun_file, Begun(written, run.table(shard)[:written], b"").encode())
            run.place.delete([shard.data_file])
    return True
