"""The page's headline numbers and charts."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from ...rules.levels import Level
from ...rules.outcomes import Reason, Status
from ..progress import duration
from .counts import BINS, Counts, Kind

_ATTEMPTED = (Status.ON_TARGET, Status.NEAREST, Status.PARTIAL, Status.FAILED, "kept", "rejected")
_REWRITTEN = (Status.ON_TARGET, Status.NEAREST, Status.PARTIAL, "kept")
_STATUS_ORDER = (*Status, "kept", "rejected", "mined")
_MOST_BARS = 10


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    share: float
    """Of the chart's width."""
    text: str
    tone: str = ""


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    note: str
    bars: list[Bar]


@dataclass(frozen=True, slots=True)
class Figures:
    rows: int
    headlines: list[tuple[str, str]]
    statuses: list[Bar]
    charts: list[Chart]
    cost: list[tuple[str, str]]


def figures(counts: Counts, summary: Mapping[str, Any], command: str) -> Figures:
    statuses = counts.by(lambda kind: kind.status)
    rows = statuses.total()
    charts = [
        Chart("Mining funnel", "What is left after each step.", _bars(summary.get("funnel") or {})),
        Chart("Set aside", "Why sentences were not mined.", _bars(summary.get("set_aside") or {})),
        *_levels(counts),
        *([] if command == "check" else [_by_round(counts)]),
        _by_gap(counts),
        _risk(counts),
        _meaning(counts),
        Chart("Reasons", "Why rows fell short.", _bars(_commonest(counts.by(lambda kind: kind.reason)))),
    ]
    return Figures(
        rows,
        list(_headlines(counts, "kept" if command == "pairs" else "rewritten to the level")),
        [
            Bar(status, statuses[status] / rows, f"{statuses[status]:,} · {percent(statuses[status], rows)}")
            for status in _STATUS_ORDER
            if statuses[status]
        ],
        [chart for chart in charts if chart.bars],
        list(_cost(counts, summary)),
    )


def _headlines(counts: Counts, success: str) -> Iterator[tuple[str, str]]:
    """Rows that needed no work are counted apart, or they would flatter the yield and the cost."""
    statuses = counts.by(lambda kind: kind.status)
    hits, attempted = (
        statuses[Status.ON_TARGET] + statuses["kept"],
        sum(statuses[name] for name in _ATTEMPTED),
    )
    yield f"{statuses.total():,}", "rows"
    yield f"{hits:,}", success
    if attempted:
        yield percent(hits, attempted), f"of the {attempted:,} attempted"
    if simple := statuses[Status.ALREADY_SIMPLE]:
        yield f"{simple:,}", "already simple"
    if titles := counts.by(lambda kind: kind.reason)[Reason.NO_PROSE]:
        yield f"{titles:,}", "skipped as titles or code"
    if hits and (tokens := counts.prompt_tokens + counts.completion_tokens):
        yield f"{tokens / hits:,.0f}", f"tokens per row {success}"


def percent(part: int, whole: int) -> str:
    """Never rounds some to none, or most to all."""
    share = part / whole if whole else 0
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _levels(counts: Counts) -> Iterator[Chart]:
    before = counts.by(lambda kind: (kind.target_cefr, kind.source_cefr))
    after = counts.by(lambda kind: (kind.target_cefr, kind.output_cefr))
    for target in Level.__members__:
        rows = {
            (level, tone): counted[target, level]
            for level in Level.__members__
            for tone, counted in (("before", before), ("after", after))
            if before[target, level] or after[target, level]
        }
        bars = [
            Bar(level if tone == "before" else "", count / max(rows.values()), f"{count:,} {tone}", tone)
            for (level, tone), count in rows.items()
        ]
        yield Chart(f"Levels, aiming at {target}", "Sources, and the texts delivered.", bars)


def _by_round(counts: Counts) -> Chart:
    attempted = counts.by(lambda kind: kind.rounds, *_ATTEMPTED)
    hits = counts.by(lambda kind: kind.rounds, Status.ON_TARGET, "kept")
    rounds = sorted(attempted)
    bars = [
        Bar(f"round {round}", total / attempted.total(), percent(total, attempted.total()))
        for round, total in zip(rounds, accumulate(hits[round] for round in rounds), strict=True)
    ]
    shown = bars if len(bars) <= _MOST_BARS else [*bars[: _MOST_BARS - 1], bars[-1]]
    return Chart("Yield by round", "Usable so far, of the rows attempted.", shown)


def _by_gap(counts: Counts) -> Chart:
    attempted, hits = counts.by(_gap, *_ATTEMPTED), counts.by(_gap, Status.ON_TARGET)
    bars = [
        Bar(
            {0: "words only", 1: "1 level"}.get(gap, f"{gap} levels"),
            hits[gap] / rows,
            f"{percent(hits[gap], rows)} of {rows:,}",
        )
        for gap, rows in sorted(attempted.items())
    ]
    return Chart("Yield by level gap", "On target, by how far above it the source lay.", bars)


def _gap(kind: Kind) -> int | None:
    if kind.source_cefr is None or kind.target_cefr is None:
        return None
    return max(0, Level[kind.source_cefr] - Level[kind.target_cefr])


def _risk(counts: Counts) -> Chart:
    tenths = counts.by(lambda kind: kind.risk and kind.risk * 10 // BINS, *_REWRITTEN)
    rows = {f"{n / 10:.1f}–{(n + 1) / 10:.1f}": tenths[n] for n in range(max(tenths, default=-1) + 1)}
    return Chart("Risk", "That a delivered row's rewrite is false or has lost a main point.", _bars(rows))


def _meaning(counts: Counts) -> Chart:
    bins = counts.by(lambda kind: kind.meaning, *_REWRITTEN)
    floor = BINS - _MOST_BARS
    rows = {
        f"{step / BINS:.2f}–{(step + 1) / BINS:.2f}": bins[step]
        for step in reversed(range(max(floor, min(bins, default=BINS)), BINS))
    }
    if lower := sum(count for step, count in bins.items() if step < floor):
        rows["lower"] = lower
    return Chart("Meaning", "Each delivered rewrite against its source.", _bars(rows))


def _commonest(counted: Counter[str]) -> dict[str, int]:
    rows = dict(counted.most_common(_MOST_BARS))
    others = counted.total() - sum(rows.values())
    return rows | {"others": others} if others else rows


def _bars(rows: Mapping[str, int]) -> list[Bar]:
    most = max([1, *rows.values()])
    return [Bar(label, count / most, f"{count:,}") for label, count in rows.items()]


def _cost(counts: Counts, summary: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Prompt tokens", f"{counts.prompt_tokens:,}"
    yield "Completion tokens", f"{counts.completion_tokens:,}"
    if rounds := counts.by(lambda kind: kind.rounds or None):
        yield (
            "Rounds per attempted row",
            f"{sum(n * rows for n, rows in rounds.items()) / rounds.total():.1f}",
        )
    if summary.get("seconds"):
        yield "Time", duration(summary["seconds"])
    if summary.get("gpu_hours"):
        yield "GPU-hours", f"{summary['gpu_hours']:,.2f}"
