"""A row as `simplify` and `check` store it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from ..rules.levels import Level
from ..rules.outcomes import Reason, Status
from .records import Record

_VERDICT = [
    ("meaning", pa.float64()),
    ("risk", pa.float64()),
    ("doubt", pa.string()),
    ("rejected_text", pa.string()),
]
_PART = pa.struct(
    [
        ("start", pa.int64()),
        ("end", pa.int64()),
        ("output_start", pa.int64()),
        ("output_end", pa.int64()),
        ("status", pa.string()),
        ("level", pa.string()),
        ("reason", pa.string()),
        *_VERDICT,
    ]
)

SCHEMA = pa.schema(
    [
        ("source_file", pa.string()),
        ("source_row", pa.int64()),
        ("id", pa.string()),
        ("original", pa.string()),
        ("simplified", pa.string()),
        ("target_cefr", pa.string()),
        ("source_cefr", pa.string()),
        ("output_cefr", pa.string()),
        ("status", pa.string()),
        ("reason", pa.string()),
        *_VERDICT,
        ("hard_words", pa.list_(pa.string())),
        ("parts", pa.list_(_PART)),
        ("on_target_share", pa.float64()),
        ("rounds", pa.int64()),
        ("prompt_tokens", pa.int64()),
        ("completion_tokens", pa.int64()),
        ("extra", pa.string()),
    ]
)


@dataclass(frozen=True, slots=True)
class Part:
    """One item of a text that was cut up, with its character offsets in `original` and `simplified`."""

    start: int
    end: int
    output_start: int
    output_end: int
    outcome: "Outcome"


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one text at one target."""

    status: Status
    reason: Reason | None = None
    simplified: str | None = None
    source_level: Level | None = None
    output_level: Level | None = None
    meaning: float | None = None
    hard_words: tuple[str, ...] = ()
    parts: tuple[Part, ...] | None = None
    on_target_share: float = 0.0
    rounds: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    risk: float | None = None
    doubt: str | None = None
    """The sentence, or the words, most likely to be at fault."""
    rejected_text: str | None = None
    """A rewrite that the row brought, and that was not delivered whole."""
    trace: tuple[Mapping[str, object], ...] = ()
    """One entry for each item, if tracing is on. It is stored beside the table, not in it."""


@dataclass(frozen=True, slots=True)
class Result:
    record: Record
    target: Level | None
    outcome: Outcome


def results_table(results: Iterable[Result]) -> pa.Table:
    return pa.Table.from_pylist([_row(result) for result in results], SCHEMA)


def upgraded(table: pa.Table, columns: Sequence[str] | None) -> pa.Table:
    """Results of an earlier format, with nulls for what it did not store."""
    if "parts" in (names := table.column_names):
        table = table.set_column(names.index("parts"), "parts", table["parts"].cast(pa.list_(_PART)))
    for name, kind in _VERDICT:
        if name not in names and (columns is None or name in columns):
            table = table.append_column(name, pa.nulls(table.num_rows, kind))
    return table


def _row(result: Result) -> dict[str, object]:
    record, outcome = result.record, result.outcome
    return {
        "source_file": record.source_file,
        "source_row": record.source_row,
        "id": record.id,
        "original": record.text,
        "simplified": outcome.simplified,
        "target_cefr": _name(result.target),
        "source_cefr": _name(outcome.source_level),
        "output_cefr": _name(outcome.output_level),
        "status": outcome.status,
        "reason": outcome.reason,
        **_verdict(outcome),
        "hard_words": outcome.hard_words,
        "parts": outcome.parts and [_part(part) for part in outcome.parts],
        "on_target_share": outcome.on_target_share,
        "rounds": outcome.rounds,
        "prompt_tokens": outcome.prompt_tokens,
        "completion_tokens": outcome.completion_tokens,
        "extra": record.extra,
    }


def _part(part: Part) -> dict[str, object]:
    outcome = part.outcome
    return {
        "start": part.start,
        "end": part.end,
        "output_start": part.output_start,
        "output_end": part.output_end,
        "status": outcome.status,
        "level": _name(outcome.source_level if outcome.simplified is None else outcome.output_level),
        "reason": outcome.reason,
        **_verdict(outcome),
    }


def _verdict(outcome: Outcome) -> dict[str, object]:
    return {name: getattr(outcome, name) for name, _ in _VERDICT}


def _name(level: Level | None) -> str | None:
    return None if level is None else level.name
