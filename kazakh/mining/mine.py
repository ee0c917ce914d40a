"""RUN/mining: the files between counting and writing, and the steps that make them.

Each step reads and writes the store alone, so any worker can do it, and doing it twice changes nothing.

    select    counted shards of a group -> selected/GROUP, and its band keys -> keys/PARTITION/GROUP
    compare   keys/PARTITION/*          -> dropped/GROUP/PARTITION
    assemble  selected/GROUP less dropped/GROUP/* -> sentences/GROUP
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from operator import attrgetter, itemgetter

import numpy as np
import pyarrow as pa

from ...corpus.overlap import overlapped
from ...corpus.places import open_place
from ...corpus.shards import Shard, decode_table, encode_table
from ...corpus.store import Run
from ...rules.errors import Outage
from ..morphology.analysis import Stems
from ..pairs import FEATURES
from ..settings import KazakhSettings
from .complexity import Lexicon
from .counts import part_of
from .duplicates import BANDS, Likeness, Sketch, band_keys, find_repeats, sketch
from .words import lexicon_from, stems_from

WORDS, STEMS, SENTENCES, FUNNEL = "words.parquet", "stems.parquet", "sentences", "funnel"
_SCRATCH = ("selected", "keys", "dropped", "done")
_SKETCHES = pa.schema([("position", pa.int64()), ("digest", pa.int64()), ("shingles", pa.list_(pa.uint32()))])
# A sentence's position in the corpus is its group's number times this, plus its place in the group.
_GROUP = 2**32

Counts = dict[str, int]


class Mine:
    def __init__(self, run_url: str, settings: KazakhSettings) -> None:
        self.place = open_place(f"{run_url}/mining")
        self.counting = Run(f"{run_url}/mining/counts")
        self.settings = settings

    @cached_property
    def stems(self) -> Stems:
        return stems_from(self.read(STEMS))

    @cached_property
    def lexicon(self) -> Lexicon:
        return lexicon_from(self.read(WORDS), self.stems, self.settings.words)

    def keep_lexicon(self) -> None:
        """Reads it now, so that it goes with this object to workers that cannot see the folder."""
        self.lexicon = self.lexicon

    def select(self, group: int, shards: Sequence[Shard], partitions: int) -> Counts:
        tables = [part_of(table, "sentences") for table in self.counting.tables(["sentences"], shards)]
        table = pa.concat_tables(tables)
        features = [self.lexicon.features(text) for text in table["original"].to_pylist()]
        for name, kind in FEATURES:
            table = table.append_column(name, pa.array(map(attrgetter(name), features), kind))
        table = table.filter(pa.array(table["common_share"].to_numpy() < self.settings.mining.common_limit))
        self.write(f"selected/{group:06d}.parquet", table)
        numbered = enumerate(table["original"].to_pylist(), group * _GROUP)
        self._scatter(f"{group:06d}", [sketch(position, text) for position, text in numbered], partitions)
        return {"complex": table.num_rows}

    def exclude(self, sentences: Iterable[str], partitions: int) -> None:
        self._scatter("excluded", [sketch(-1, text) for text in sentences], partitions)

    def compare(self, partition: int) -> Counts:
        if not (parts := self._read_all(f"keys/{partition:05d}")):
            return {}
        table = pa.concat_tables(parts)
        keys, counts = np.unique(table["key"].to_numpy(), return_counts=True)
        shared = table.filter(pa.array(np.isin(table["key"].to_numpy(), keys[counts > 1])))
        ordered = shared.sort_by([("key", "ascending"), ("position", "ascending")])
        rows = (
            row for batch in ordered.to_batches(4096) for row in zip(*batch.to_pydict().values(), strict=True)
        )
        repeats = {
            repeat
            for _, band in groupby(rows, itemgetter(-1))
            for repeat in find_repeats(
                (Sketch(*row[:-1]) for row in band), self.settings.mining.near_duplicate
            )
        }
        for group, found in groupby(sorted(repeats), lambda repeat: repeat[0] // _GROUP):
            dropped = [{"row": position % _GROUP, "likeness": likeness} for position, likeness in found]
            self.write(f"dropped/{group:06d}/{partition:05d}.parquet", pa.Table.from_pylist(dropped))
        return {}

    def assemble(self, group: int) -> Counts:
        table = self.read(f"selected/{group:06d}.parquet")
        found = [row for part in self._read_all(f"dropped/{group:06d}") for row in part.to_pylist()]
        why = {row["row"]: kind for kind in reversed(Likeness) for row in found if row["likeness"] == kind}
        table = table.filter(pa.array([row not in why for row in range(table.num_rows)], pa.bool_()))
        if table.num_rows:
            self.write(f"{SENTENCES}/{group:06d}.parquet", table)
        return {"mined": table.num_rows, **Counter(map(str, why.values()))}

    def counts(self, name: str) -> Counts | None:
        """What `record` stored under the name, which also marks a step as done."""
        try:
            return dict(json.loads(self.place.read(f"{name}.json")))
        except FileNotFoundError:
            return None

    def record(self, name: str, counts: Counts) -> None:
        self.place.create(f"{name}.json", json.dumps(counts).encode())

    def clear_scratch(self) -> None:
        names = [entry.name for folder in _SCRATCH for entry in self.place.list(folder)]
        self.place.delete(names)
        for folder in [*{name.rpartition("/")[0] for name in names}, *_SCRATCH]:
            self.place.sweep(folder)

    def read(self, name: str) -> pa.Table:
        try:
            return decode_table(self.place.read(name))
        except FileNotFoundError:
            raise Outage(
                f"{self.place.url}/{name} is missing; every worker must see the run's folder"
            ) from None

    def write(self, name: str, table: pa.Table) -> None:
        self.place.create(name, encode_table(table))

    def _read_all(self, folder: str) -> list[pa.Table]:
        return list(overlapped(self.read, [entry.name for entry in self.place.list(folder)]))

    def _scatter(self, name: str, sketches: Sequence[Sketch], partitions: int) -> None:
        if not sketches:
            return
        table = pa.table([list(column) for column in zip(*sketches, strict=True)], schema=_SKETCHES)
        keys = band_keys(sketches).ravel()
        homes = keys % partitions
        for partition in np.unique(homes):
            (chosen,) = np.nonzero(homes == partition)
            keyed = table.take(chosen // BANDS).append_column("key", pa.array(keys[chosen]))
            self.write(f"keys/{partition:05d}/{name}.parquet", keyed)
