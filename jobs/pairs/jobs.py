"""The pools and the work of each pass."""

from collections.abc import Mapping
from functools import partial

from ...actors.batching import Batcher
from ...actors.crew import Job
from ...actors.toolbox import LEXICAL, SCORERS, batched
from ...actors.workers import BatchWorker, Call, Pool
from ...corpus.ledger import Ledger
from ...corpus.store import Run
from ...corpus.tally import Tally
from ...kazakh.judge import Judge
from ...kazakh.mining.mine import Mine
from ...kazakh.verdict.filters import PairStatus
from ...kazakh.work import Checking, Counting, KazakhLexical, KazakhScorer, Writing
from ...kazakh.writer import PairWriter
from ...methods.prompts import check_prompts
from ...methods.tools import Role
from ..pools import engine_pools
from ..settings import Settings

# A row with no model to wait for takes microseconds, so a call to the pool must carry very many.
_QUICK_BATCH = 1024
LANES = 2
"""Calls that keep a replica busy: one running and one waiting."""


def lexical_pool(mine: Mine, settings: Settings) -> Pool:
    return Pool(LEXICAL, partial(BatchWorker.open, KazakhLexical, mine), settings.cluster.lexical)


def counting_job(mine: Mine, settings: Settings) -> Job:
    cluster = settings.cluster.model_copy(update={"items": LANES * _QUICK_BATCH})
    return Job([lexical_pool(mine, settings)], _counting, cluster, settings.limits)


def storing_job(settings: Settings) -> Job:
    """Stores sentences as mined, which needs no pool."""
    cluster = settings.cluster.model_copy(update={"ray": None, "items": _QUICK_BATCH})
    return Job([], _storing, cluster, settings.limits)


def writing_job(mine: Mine, settings: Settings, run: Run | None) -> Job:
    """`run` holds the pairs that already count towards --max-pairs. One runner keeps that count."""
    check_prompts(settings.prompts)
    cluster = settings.cluster
    pools = [*engine_pools(settings, [Role.WRITER]), *_judging_pools(mine, settings)]
    if settings.kazakh.max_pairs:
        cluster = cluster.model_copy(update={"runners": 1, "max_runners": 1})
    return Job(pools, partial(_writing, settings, run), cluster, settings.limits)


def checking_job(mine: Mine, settings: Settings) -> Job:
    return Job(
        _judging_pools(mine, settings), partial(_checking, settings), settings.cluster, settings.limits
    )


def tally_with_begun(run: Run) -> Tally:
    """Also of the rows that are saved from shards not yet committed."""
    staged = {entry.name for entry in run.place.list("staged")}
    begun = (run.begun(shard) for shard in run.pending() if shard.begun_file in staged)
    return sum((Tally.of(each.table) for each in begun if each), Ledger(run, run.committed()).tally)


def _judging_pools(mine: Mine, settings: Settings) -> list[Pool]:
    scorers = settings.cluster.scorers
    scorer = (KazakhScorer, settings.kazakh.filters.meaning_model, "cuda" if scorers.gpus else "cpu")
    return [Pool(SCORERS, partial(BatchWorker.open, *scorer), scorers), lexical_pool(mine, settings)]


def _judge(settings: Settings, pools: Mapping[str, Call]) -> Judge:
    check = batched(pools[LEXICAL], "check", settings.cluster.lexical)
    return Judge(check, batched(pools[SCORERS], "meaning", settings.cluster.scorers), settings.kazakh.filters)


def _checking(settings: Settings, pools: Mapping[str, Call]) -> Checking:
    return Checking(_judge(settings, pools))


def _counting(pools: Mapping[str, Call]) -> Counting:
    return Counting(Batcher(partial(pools[LEXICAL], "scan"), _QUICK_BATCH, LANES))


def _storing(pools: Mapping[str, Call]) -> Writing:
    return Writing(None)


def _writing(settings: Settings, run: Run | None, pools: Mapping[str, Call]) -> Writing:
    writer = PairWriter(
        generate=partial(pools[Role.WRITER], "generate"),
        judge=_judge(settings, pools),
        settings=settings.kazakh,
        prompts=settings.prompts,
        seed=settings.seed,
    )
    if run is None or settings.kazakh.max_pairs is None:
        return Writing(writer.write)
    # Counted here, so that a runner which replaces a lost one starts from what the store holds.
    return Writing(writer.write, settings.kazakh.max_pairs - tally_with_begun(run).statuses[PairStatus.KEPT])
