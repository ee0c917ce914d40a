"""A mined sentence as `pairs` stores it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from ..corpus.records import Record
from .verdict.filters import PairStatus

SOURCE = [
    ("source_file", pa.string()),
    ("source_row", pa.int64()),
    ("sentence", pa.int64()),
    ("id", pa.string()),
    ("original", pa.string()),
    ("extra", pa.string()),
]
FEATURES = [
    ("tokens", pa.int64()),
    ("conjunctions", pa.int64()),
    ("common_share", pa.float64()),
    ("word_score", pa.float64()),
]
SCHEMA = pa.schema(
    [
        *SOURCE[:-1],
        ("simplified", pa.string()),
        ("status", pa.string()),
        ("reason", pa.string()),
        *FEATURES,
        ("meaning", pa.float64()),
        ("risk", pa.float64()),
        ("doubt", pa.string()),
        ("gain", pa.float64()),
        ("rejections", pa.list_(pa.string())),
        ("rejected_text", pa.string()),
        ("rounds", pa.int64()),
        ("prompt_tokens", pa.int64()),
        ("completion_tokens", pa.int64()),
        SOURCE[-1],
    ]
)


@dataclass(frozen=True, slots=True)
class Pair:
    """What became of one sentence. The default is one that no model has seen."""

    text: str | None = None
    """The last reply, cleaned."""
    kept: bool = False
    flaws: tuple[str, ...] = ()
    """Of each reply that was rejected."""
    meaning: float | None = None
    gain: float | None = None
    risk: float | None = None
    doubt: str = ""
    """The words or numbers at fault in the last reply."""
    rounds: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @property
    def status(self) -> PairStatus:
        return PairStatus.KEPT if self.kept else PairStatus.REJECTED if self.flaws else PairStatus.MINED


def pairs_table(rows: Iterable[tuple[Record, Pair]]) -> pa.Table:
    """Each record is a row of the mined sentences, so its other columns are its source and features."""
    return pa.Table.from_pylist([_row(record, pair) for record, pair in rows], SCHEMA)


def _row(record: Record, pair: Pair) -> dict[str, object]:
    return {
        **json.loads(record.extra),
        "id": record.id,
        "original": record.text,
        "simplified": pair.text if pair.kept else None,
        "status": pair.status,
        "reason": pair.flaws[-1] if pair.status == PairStatus.REJECTED else None,
        "meaning": pair.meaning,
        "risk": pair.risk,
        "doubt": pair.doubt or None,
        "gain": pair.gain,
        "rejections": pair.flaws,
        "rejected_text": None if pair.kept else pair.text,
        "rounds": pair.rounds,
        "prompt_tokens": pair.prompt_tokens,
        "completion_tokens": pair.completion_tokens,
    }
