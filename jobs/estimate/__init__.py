"""`levelmill estimate`: runs a random sample of a job, and stores nothing."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from ...actors.crew import Job, open_pools
from ...actors.runner import Work
from ...corpus.inputs import find_inputs
from ...corpus.readers import read_records
from ...corpus.records import Record
from ...rules.errors import UsageError
from ..in_memory import each, require_target
from ..progress import console, duration, show_progress
from ..settings import Layer, Settings, load_settings
from ..simplify import simplify_job
from ..waiting import run_to_end
from .projection import Interval, Observation, Prices, Projection, project, until_usable
from .sample import Sample, draw

# 400 puts a share within 5 points. A model on a CPU takes seconds an item, so it gets 100, and 10 points.
_SAMPLE, _SAMPLE_ON_CPU = 400, 100
# The engine must stay full for most of the sample.
_SAMPLE_PER_SLOT = 4


def estimate(
    inputs: Sequence[str],
    flags: Layer,
    config: Path | Layer | None,
    prices: Prices,
    deadline: float | None = None,
    size: int | None = None,
    pairs: bool = False,
) -> Projection:
    began = time.monotonic()
    settings = load_settings(flags, config)
    least = _SAMPLE_ON_CPU if settings.engine.kind == "onnx" else _SAMPLE
    size = size or max(least, _SAMPLE_PER_SLOT * settings.cluster.items)
    job, sample = _pairs(inputs, flags, config, size) if pairs else _simplify(inputs, settings, size)
    if not sample.records:
        raise UsageError("no sentence would be mined from the input" if pairs else "the input holds no rows")
    unlimited = " --max-hours and --max-tokens do not limit it; --sample does."
    limited = settings.limits.hours or settings.limits.tokens
    console.print(f"Running a sample of {len(sample.records):,}.{unlimited if limited else ''}")
    seen = run_to_end(_observe(job, sample.records))
    gpus = round(sum(pool.size.gpus for pool in job.pools), 2)
    projected = partial(
        project, seen=seen, start_up=seen[0].ended - began, gpus=gpus, prices=prices, deadline=deadline
    )
    wanted = settings.kazakh.max_pairs if pairs else None
    return until_usable(wanted, sample, projected) if wanted else projected(sample)


def _simplify(inputs: Sequence[str], settings: Settings, size: int) -> tuple[Job, Sample]:
    job = simplify_job(settings)
    records = (record for file in find_inputs(inputs) for record in read_records(file, settings.reading))
    sample = draw(islice(records, settings.reading.limit), size, settings.item_words, settings.seed)
    require_target(sample.records, settings, "--target")
    return job, sample


def _pairs(inputs: Sequence[str], flags: Layer, config: Path | Layer | None, size: int) -> tuple[Job, Sample]:
    from ..pairs.scratch import sample_pairs

    job, records, mined = sample_pairs(inputs, flags, config, size)
    return job, Sample(records, [len(record.text or "") for record in records], mined, None, mined)


async def _observe(job: Job, records: Sequence[Record]) -> list[Observation]:
    finished = 0

    async def observed(work: Work, record: Record) -> Observation:
        nonlocal finished
        observation = await _observation(work, record)
        on_progress(finished := finished + 1)
        return observation

    with show_progress(len(records)) as on_progress:
        async with open_pools(job.pools, job.cluster) as pools:
            observe = partial(observed, job.make_work(pools))
            # The first calls load word lists and warm caches, which is start-up and not the job's pace.
            return [await observe(records[0]), *await each(observe, records[1:], job.cluster.items)]


async def _observation(work: Work, record: Record) -> Observation:
    began = time.monotonic()
    rows = work.table(await work.process(record)).to_pylist() if record.text or record.unusable else []
    return Observation(
        Counter(item["status"] for row in rows for item in row.get("parts") or [row]),
        sum(row["prompt_tokens"] or 0 for row in rows),
        sum(row["completion_tokens"] or 0 for row in rows),
        began,
        time.monotonic(),
    )


def describe(projection: Projection) -> str:
    heading = (
        f"{projection.rows:,} rows, projected from {projection.sampled_items:,} items, with 95% intervals:"
    )
    lines = [f"  {label:<26}{text}" for label, text in _lines(projection)]
    if not projection.saturated:
        lines.append(
            "The sample was too small to keep the engine full, so the time is overstated; raise --sample."
        )
    return "\n".join([heading, *lines])


def _lines(found: Projection) -> Iterator[tuple[str, str]]:
    yield "items", _shown(found.items)
    yield "usable", f"{_shown(found.usable_items)}, or {_shown(found.usable_share, '.0%')}"
    for status, share in found.statuses.items():
        yield f"  {status}", _shown(share, ".0%")
    yield "prompt tokens", _shown(found.prompt_tokens)
    yield "completion tokens", _shown(found.completion_tokens)
    hardware = f"on {found.gpus:g} GPU" + "s" * (found.gpus > 1) if found.gpus else "at this pace"
    yield f"time {hardware}", _shown(found.hours, "hours")
    if found.cost:
        yield "cost", _shown(found.cost, ",.2f")
    if found.deadline_hours:
        needed = found.gpus_for_deadline or found.replicas_for_deadline
        unit = "GPUs" if found.gpus else "such machines"
        too_soon = f"none will do: starting takes {duration(found.start_up_seconds)}"
        yield f"{unit} for {found.deadline_hours:g} h", _shown(needed) if needed else too_soon


def _shown(interval: Interval, style: str = ",.0f") -> str:
    value, low, high = (
        _time(number) if style == "hours" else format(number, style)
        for number in (interval.value, interval.low, interval.high)
    )
    return value if low == high else f"{value} ({low} to {high})"


def _time(hours: float) -> str:
    return f"{hours:,.1f} h" if hours >= 1 else f"{hours * 60:.1f} min"
