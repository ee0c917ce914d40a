"""Commands that mine in a temporary folder on this machine: `morphology`, and the sample for `estimate`."""

import heapq
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from ...actors.crew import Job
from ...corpus.inputs import find_inputs
from ...corpus.places import locate
from ...corpus.readers import check_input, read_records
from ...corpus.records import Record
from ...corpus.settings import ReadSettings
from ...corpus.writers import WRITERS
from ...kazakh.mining.mine import WORDS, Mine
from ...rules.errors import UsageError
from ..settings import Layer, Settings
from .jobs import writing_job
from .mining import count_words, mine_sentences, mined_files, score_words
from .settings import pairs_settings

_FORMATS = (".jsonl", ".csv", ".xlsx", ".parquet")


def morphology(inputs: Sequence[str], output: str, flags: Layer, config: Path | Layer | None = None) -> int:
    """Writes a row for each Kazakh word type, the lowest score first, and returns how many there are."""
    suffix = PurePosixPath(output).suffix.lower()
    if suffix not in _FORMATS:
        raise UsageError(f"cannot write {output}; end its name in one of {' '.join(_FORMATS)}")
    settings = _in_process(pairs_settings(flags, config, "cpu", writes=False))
    place, name = locate(output)
    if f"{place.url}/{name}" in {file.url for file in find_inputs(inputs)}:
        raise UsageError(f"{output} is one of the inputs; give -o another name")
    with place.replacing(name) as path, _counted(inputs, settings) as mine:
        score_words(mine, settings)
        words = mine.read(WORDS)
        WRITERS[suffix](path, words.schema, [words])
    return int(words.num_rows)


def sample_pairs(
    inputs: Sequence[str], flags: Layer, config: Path | Layer | None, size: int
) -> tuple[Job, list[Record], int]:
    """The job that writes pairs, up to `size` mined sentences drawn at random, and how many were mined."""
    settings = pairs_settings(flags, config)
    with _counted(inputs, _in_process(settings)) as mine:
        mined = mine_sentences(mine, _in_process(settings)).get("mined", 0)
        records = (record for file in mined_files(mine) for record in read_records(file, ReadSettings()))
        chance = random.Random(settings.seed)
        sample = heapq.nsmallest(size, records, key=lambda _: chance.random())
        mine.keep_lexicon()
    return writing_job(mine, settings, None), sample, mined


@contextmanager
def _counted(inputs: Sequence[str], settings: Settings) -> Iterator[Mine]:
    files = find_inputs(inputs)
    check_input(files[0], settings.reading)
    with TemporaryDirectory(prefix="levelmill-") as folder:
        mine = Mine(folder, settings.kazakh)
        count_words(mine, files, settings)
        yield mine


def _in_process(settings: Settings) -> Settings:
    return settings.model_copy(update={"cluster": settings.cluster.model_copy(update={"ray": None})})
