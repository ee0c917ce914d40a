"""A run's kept pairs as a data set that `datasets` loads: three splits in two formats, and a card."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from jinja2 import StrictUndefined, Template

from ...corpus.places import Place, open_place
from ...corpus.store import Run
from ...corpus.writers import WRITERS
from ...models.engines.settings import SERVED
from ...rules.errors import UsageError
from ..mining.mine import FUNNEL, Mine
from ..prompt import kazakh_messages
from ..settings import KazakhSettings
from ..summary import is_check, summarise
from ..text import tokens_of
from ..verdict.filters import PairStatus
from .splits import SPLITS, Row, Splitter, make_splitter

Tables = Callable[[Sequence[str]], Iterator[pa.Table]]
"""Reads some columns of the chosen rows, and gives the same rows each time."""

_FORMATS = (".jsonl", ".parquet")
_CARD = "README.md"
_CARD_TAG = "\n- levelmill\n"
_MESSAGES = pa.list_(pa.struct([("role", pa.string()), ("content", pa.string())]))
_SCHEMA = pa.schema(
    [
        ("messages", _MESSAGES),
        *((name, pa.string()) for name in ("original", "reference", "id", "source_file")),
    ]
)


@dataclass(slots=True)
class Side:
    """The paper's statistics of one side of a split."""

    texts: int = 0
    tokens: int = 0
    characters: int = 0
    vocabulary: set[str] = field(default_factory=set)

    def add(self, text: str) -> None:
        tokens = tokens_of(text.lower())
        self.texts += 1
        self.tokens += len(tokens)
        self.characters += len(text)
        self.vocabulary.update(tokens)


def write_dataset(run: Run, tables: Tables, folder: str, say: Callable[[str], object]) -> dict[str, int]:
    """Returns the pairs in each split. A split with none has no files, as `datasets` refuses empty ones."""
    manifest, place = run.manifest(), open_place(folder)
    _check_folder(place, run)
    settings = KazakhSettings.model_validate(manifest.settings["kazakh"])
    kept = _Kept(tables, settings, manifest.settings["prompts"])
    if next(kept.rows(), None) is None:
        raise UsageError(
            f"{run.url} has no kept pairs among those chosen; export its rows to a file to see why"
        )
    text_files = {file.name for file in manifest.inputs if file.row_unit}
    splitter = make_splitter(kept.rows, text_files, settings.splits)
    sides = kept.statistics(splitter)
    by_row = bool(text_files and not splitter.whole_files)
    mining = Mine(run.url, settings).counts(FUNNEL) or {}
    card = {"manifest": manifest, "settings": settings, "sides": sides, "by_row": by_row, "served": SERVED}
    card |= {"checked": is_check(manifest), "finished": run.finished()}
    # The card comes first, as the mark by which a second attempt knows the folder for ours.
    place.replace(_CARD, _card(**card, summary=summarise(run, mining)))
    place.delete(split + suffix for split in SPLITS for suffix in _FORMATS)
    for split in sides:
        for suffix in _FORMATS:
            with place.replacing(split + suffix) as path:
                WRITERS[suffix](path, _SCHEMA, kept.tables(splitter, split))
    counts = {split: sides[split][0].texts if split in sides else 0 for split in SPLITS}
    say(", ".join(f"{split}: {count:,}" for split, count in counts.items()))
    if by_row:
        say("The pairs come from too few files to split by file, so each input row is a document.")
    return counts


@dataclass(frozen=True, slots=True)
class _Kept:
    read: Tables
    settings: KazakhSettings
    prompts: dict[str, str]

    def rows(self) -> Iterator[Row]:
        return (row for rows in self._by_shard() for row in rows)

    def statistics(self, splitter: Splitter) -> dict[str, tuple[Side, Side]]:
        sides = {split: (Side(), Side()) for split in SPLITS}
        for row in self.rows():
            original, reference = sides[splitter.split_of(row)]
            original.add(row["original"])
            reference.add(row["simplified"])
        return {split: both for split, both in sides.items() if both[0].texts}

    def tables(self, splitter: Splitter, split: str) -> Iterator[pa.Table]:
        for rows in self._by_shard():
            yield pa.Table.from_pylist(
                [self._example(row) for row in rows if splitter.split_of(row) == split], _SCHEMA
            )

    def _example(self, row: Row) -> Row:
        asked = map(asdict, kazakh_messages(row["original"], self.settings.instructions, self.prompts))
        answer = {"role": "assistant", "content": row["simplified"]}
        return row | {"messages": [*asked, answer], "reference": row["simplified"]}

    def _by_shard(self) -> Iterator[list[Row]]:
        for table in self.read(["status", "id", "source_file", "original", "simplified"]):
            yield table.filter(pc.equal(table["status"], PairStatus.KEPT.value)).to_pylist()


def _check_folder(place: Place, run: Run) -> None:
    if place.url == run.url or (place.url + "/").startswith(
        tuple(f"{run.url}/{own}/" for own in ("data", "staged", "mining", "plan"))
    ):
        raise UsageError(f"{place.url} would be taken for part of the run; export it somewhere else")
    ours = place.find(_CARD) and _CARD_TAG.encode() in place.read(_CARD)
    if not ours and next(place.list(), None):
        raise UsageError(f"{place.url} holds files but is not an exported data set; give -o a new folder")


def _card(**values: Any) -> bytes:
    source = Path(__file__).with_name("card.jinja").read_text(encoding="utf-8")
    template = Template(source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    return str(template.render(values)).encode()
