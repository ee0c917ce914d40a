"""From what a sample did to what the whole job will do, with 95% intervals."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from math import ceil, sqrt
from statistics import fmean, linear_regression, variance
from typing import Any

from .sample import Sample

_Z = 1.96
_USABLE = ("on_target", "already_simple", "kept")
_CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True, slots=True)
class Interval:
    value: float
    low: float
    high: float

    def map(self, rising: Callable[[float], float]) -> "Interval":
        return Interval(rising(self.value), rising(self.low), rising(self.high))


@dataclass(frozen=True, slots=True)
class Observation:
    """What one record of the sample gave and took."""

    statuses: Counter[str]
    """Of its items, at every target."""
    prompt_tokens: int
    completion_tokens: int
    began: float
    ended: float


@dataclass(frozen=True, slots=True)
class Prices:
    hour: float | None = None
    """Of one GPU, or of the machine if the job uses none."""
    million_tokens: tuple[float, float] | None = None
    """In and out."""


@dataclass(frozen=True, slots=True)
class Projection:
    rows: int
    sampled_items: int
    items: Interval
    usable_items: Interval
    usable_share: Interval
    statuses: dict[str, Interval]
    prompt_tokens: Interval
    completion_tokens: Interval
    hours: Interval
    """With one replica of each pool."""
    start_up_seconds: float
    gpus: float
    """Those that one replica of each pool takes."""
    saturated: bool
    """False if the sample was too small to keep the engine full, so that the hours are overstated."""
    cost: Interval | None
    deadline_hours: float | None
    replicas_for_deadline: Interval | None
    """None also if the deadline falls within the start-up."""
    gpus_for_deadline: Interval | None


def project(
    sample: Sample,
    seen: Sequence[Observation],
    start_up: float,
    gpus: float,
    prices: Prices,
    deadline: float | None,
) -> Projection:
    statuses = sum((observation.statuses for observation in seen), Counter[str]())
    items = _total(sample, [observation.statuses.total() for observation in seen])
    usable = _share(sample, sum(statuses[status] for status in _USABLE), statuses.total())
    prompts = _total(sample, [observation.prompt_tokens for observation in seen])
    completions = _total(sample, [observation.completion_tokens for observation in seen])
    seconds, saturated = _working_seconds(sample, seen)
    hours = seconds.map(lambda working: (start_up + working) / 3600)
    room = 3600 * (deadline or 0) - start_up
    replicas = seconds.map(lambda working: max(1, ceil(working / room))) if room > 0 else None
    return Projection(
        rows=sample.rows,
        sampled_items=statuses.total(),
        items=items,
        usable_items=_combined(lambda count, share: count * share, items, usable),
        usable_share=usable,
        statuses={name: _share(sample, count, statuses.total()) for name, count in statuses.most_common()},
        prompt_tokens=prompts,
        completion_tokens=completions,
        hours=hours,
        start_up_seconds=start_up,
        gpus=gpus,
        saturated=saturated,
        cost=_cost(prices, hours.map(lambda each: each * (ceil(gpus) or 1)), prompts, completions),
        deadline_hours=deadline,
        replicas_for_deadline=replicas,
        gpus_for_deadline=replicas.map(lambda count: ceil(count * gpus)) if replicas and gpus else None,
    )


def until_usable(wanted: int, sample: Sample, projected: Callable[[Sample], Projection]) -> Projection:
    """For a job that stops once it has `wanted` usable items: the higher its yield, the sooner."""

    def at(share: float) -> Projection:
        needed = ceil(wanted / share) if share else sample.population
        return projected(replace(sample, population=min(sample.population, needed)))

    whole = projected(sample)
    share = whole.usable_share
    likely, soonest, latest = at(share.value), at(share.high), at(share.low)
    widened: dict[str, Any] = {
        name: Interval(interval.value, getattr(soonest, name).low, getattr(latest, name).high)
        for name in (field.name for field in fields(likely))
        if isinstance(interval := getattr(likely, name), Interval)
    }
    usable = whole.usable_items.map(lambda items: min(items, wanted))
    return replace(
        replace(likely, **widened), usable_items=usable, usable_share=share, statuses=whole.statuses
    )


def _total(sample: Sample, values: Sequence[float]) -> Interval:
    """The regression estimator: it corrects for a sample whose texts are longer or shorter than the rest."""
    count, population = len(values), sample.population
    if count >= population:
        return Interval(*[fmean(values) * population] * 3)
    slope = shortfall = 0.0
    if sample.characters is not None and len(set(sample.sizes)) > 2:
        slope = linear_regression(sample.sizes, values).slope
        shortfall = sample.characters / population - fmean(sample.sizes)
    residuals = [value - slope * size for value, size in zip(values, sample.sizes, strict=True)]
    margin = _Z * population * sqrt((1 - count / population) * variance(residuals) / count)
    value = population * (fmean(values) + slope * shortfall)
    return Interval(value, value - margin, value + margin).map(lambda total: max(total, sum(values)))


def _share(sample: Sample, hits: int, items: int) -> Interval:
    """Wilson's interval. One record's items may go together, so each record counts as a single trial."""
    share, count = hits / max(1, items), len(sample.records)
    spread = _Z**2 * max(0, 1 - count / sample.population) / count
    middle = (share + spread / 2) / (1 + spread)
    margin = sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return Interval(share, max(0, middle - margin), min(1, middle + margin))


def _working_seconds(sample: Sample, seen: Sequence[Observation]) -> tuple[Interval, bool]:
    """The sample's own time, and the rest at the pace that held until its last record began.

    After that moment the engine empties, which a long job pays for only once. The first record ran alone.
    """
    work = [
        o.prompt_tokens + o.completion_tokens + 1 + size / _CHARACTERS_PER_TOKEN
        for o, size in zip(seen, sample.sizes, strict=True)
    ]
    timed = list(zip(seen, work, strict=True))[1:] or [(seen[0], work[0])]
    first, last_start = min(o.began for o, _ in timed), max(o.began for o, _ in timed)
    end = max(o.ended for o, _ in timed)
    saturated = 2 * sum(o.ended <= last_start for o, _ in timed) >= len(timed)
    until = last_start if saturated else end
    done = sum(
        amount if o.ended <= until else amount * (until - o.began) / (o.ended - o.began)
        for o, amount in timed
    )
    rest = _total(sample, work).map(lambda total: max(0, total - sum(work)) * (until - first) / done)
    return rest.map(lambda seconds: end - first + seconds), saturated or len(seen) >= sample.population


def _cost(prices: Prices, paid_hours: Interval, prompts: Interval, completions: Interval) -> Interval | None:
    if prices == Prices():
        return None
    hourly, (asked, written) = prices.hour or 0, prices.million_tokens or (0, 0)
    return _combined(
        lambda hours, read, wrote: hours * hourly + (read * asked + wrote * written) / 1e6,
        paid_hours,
        prompts,
        completions,
    )


def _combined(rising: Callable[..., float], *parts: Interval) -> Interval:
    """Takes the parts to err together, which can only widen the interval."""
    return Interval(*(rising(*(getattr(part, end) for part in parts)) for end in ("value", "low", "high")))
