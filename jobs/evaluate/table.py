"""An evaluation as JSON and as plain tables."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ...metrics.totals import Score
from . import Evaluation, Measured, System

_COPY = "copy the source"
_OUT_OF_100 = ("sari", "bleu", "rouge")


def as_json(evaluation: Evaluation) -> dict[str, Any]:
    """Keyed by metric; for several systems, by system and then by metric."""
    systems = {
        system.name: {name: _entry(evaluation, system, name) for name in system.scores}
        for system in evaluation.systems
    }
    return systems if len(systems) > 1 else next(iter(systems.values()))


def _entry(evaluation: Evaluation, system: System, name: str) -> dict[str, Any]:
    measured = system.scores[name]
    return asdict(measured.overall) | {
        "total_rows": system.census.rows,
        "undelivered": system.census.undelivered,
        "copy_baseline": system.copy[name].overall.score,
        "by_gap": {
            str(gap): {"score": each.score, "rows": each.rows} for gap, each in measured.by_gap.items()
        },
        "signature": f"{measured.signature}|undelivered:{evaluation.undelivered}|{evaluation.method}",
    }


def as_text(evaluation: Evaluation) -> str:
    systems = evaluation.systems
    table = _one_system(systems[0]) if len(systems) == 1 else _side_by_side(systems)
    signed: dict[str, list[str]] = {}
    for name, measured in systems[0].scores.items():
        signed.setdefault(measured.signature, []).append(name)
    signatures = [f"{', '.join(names)}: {signature}" for signature, names in signed.items()]
    general = f"all: undelivered:{evaluation.undelivered}|{evaluation.method}"
    return "\n\n".join([table, *filter(None, map(_by_gap, systems)), "\n".join([*signatures, general])])


def _one_system(system: System) -> str:
    rows = [
        [
            name,
            _figure(name, measured.overall.score),
            _interval(name, measured.overall),
            _figure(name, system.copy[name].overall.score),
            f"{measured.overall.rows:,}",
        ]
        for name, measured in system.scores.items()
    ]
    return _aligned([[system.name, "score", "95% interval", _COPY, "rows"], *rows])


def _side_by_side(systems: Sequence[System]) -> str:
    copies = {system.census.test_set: system for system in reversed(systems)}
    rows = [["(95% intervals below)", "rows", *systems[0].scores]]
    for system in systems:
        rows += _two_lines(system.name, system, system.scores)
    for system in reversed(copies.values()):
        rows += _two_lines(_COPY if len(copies) == 1 else f"{_COPY} of {system.name}", system, system.copy)
    return _aligned(rows)


def _two_lines(label: str, system: System, scores: Mapping[str, Measured]) -> list[list[str]]:
    return [
        [
            label,
            f"{system.census.scored:,}",
            *(_figure(name, each.overall.score) for name, each in scores.items()),
        ],
        ["", "", *(_interval(name, each.overall) for name, each in scores.items())],
    ]


def _by_gap(system: System) -> str:
    gaps = sorted({gap for measured in system.scores.values() for gap in measured.by_gap})
    if not gaps:
        return ""
    groups = {name: measured.by_gap for name, measured in system.scores.items()}
    sizes = (max(group[gap].rows for group in groups.values() if gap in group) for gap in gaps)
    rows = [
        [f"{system.name}, by level gap", *map(str, gaps)],
        ["rows", *(f"{size:,}" for size in sizes)],
        *(
            [name, *(_figure(name, group[gap].score) if gap in group else "" for gap in gaps)]
            for name, group in groups.items()
        ),
    ]
    return _aligned(rows)


def _figure(name: str, score: float) -> str:
    return f"{score:.2f}" if name.startswith(_OUT_OF_100) else f"{score:.3f}"


def _interval(name: str, score: Score) -> str:
    return "..".join(_figure(name, end) for end in score.interval or ())


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    """Never wrapped or cut to the terminal's width, since a table is pasted as often as it is read."""
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]).rstrip() for row in rows
    )
