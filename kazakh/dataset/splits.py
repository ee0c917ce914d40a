"""Dealing source documents into train, validation and test."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from ..settings import SplitSettings

TRAIN, VALIDATION, TEST = SPLITS = ("train", "validation", "test")
Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Splitter:
    """Documents are dealt by the hash bucket, so that memory does not grow with their number."""

    whole_files: Collection[str]
    """Files that are one document each. In the others, each id is one."""
    held_out: dict[int, str]

    def split_of(self, row: Row) -> str:
        return self.held_out.get(_bucket(row, self.whole_files), TRAIN)


def make_splitter(
    rows: Callable[[], Iterable[Row]], text_files: Collection[str], settings: SplitSettings
) -> Splitter:
    """Too few text files to fill the splits are taken a row at a time, and `whole_files` is then empty."""
    sizes = Counter(_bucket(row, text_files) for row in rows())
    if len(sizes) < len(SPLITS) and text_files:
        return make_splitter(rows, (), settings)
    total, held_out = sizes.total(), {}
    for split, share in ((TEST, settings.test), (VALIDATION, settings.validation)):
        for bucket in _about(share * total, sizes) if share and len(sizes) > 1 else ():
            held_out[bucket] = split
            del sizes[bucket]
    return Splitter(text_files, held_out)


def _about(wanted: float, sizes: Counter[int]) -> list[int]:
    """Buckets that fit in `wanted` pairs, or else the smallest. One is always left to train on."""
    chosen: list[int] = []
    for bucket in sorted(sizes):
        if sizes[bucket] <= round(wanted) and len(chosen) < len(sizes) - 1:
            chosen.append(bucket)
            wanted -= sizes[bucket]
    return chosen or [min(sorted(sizes), key=sizes.__getitem__)]


def _bucket(row: Row, whole_files: Collection[str]) -> int:
    document = row["source_file"] if row["source_file"] in whole_files else row["id"].rsplit("#", 1)[0]
    return int.from_bytes(blake2b(document.encode(), digest_size=2).digest())
