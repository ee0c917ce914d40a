"""A uniform sample of a corpus, in one pass. A long row is many slices, so no book is run whole."""

import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ...corpus.documents import cut
from ...corpus.records import Record

# About one item of the default size.
_SLICE_CHARACTERS = 1500

Slice = tuple[Record, int]


@dataclass(frozen=True, slots=True)
class Sample:
    records: Sequence[Record]
    sizes: Sequence[int]
    """The characters of the input that each record stands for."""
    population: int
    characters: int | None
    """Of the whole population, if that is known."""
    rows: int


def draw(records: Iterable[Record], size: int, item_words: int, seed: int) -> Sample:
    chance = random.Random(seed)
    chosen: list[Slice] = []
    rows = population = characters = 0
    for record in records:
        rows += 1
        characters += _length(record)
        for number in range(_slices(record)):
            population += 1
            if len(chosen) < size:
                chosen.append((record, number))
            elif (place := int(chance.random() * population)) < size:
                chosen[place] = record, number
    by_row: defaultdict[Record, list[int]] = defaultdict(list)
    for record, number in chosen:
        by_row[record].append(number)
    drawn = [piece for record, numbers in by_row.items() for piece in _pieces(record, numbers, item_words)]
    chance.shuffle(drawn)
    if drawn:  # the first warms the models up, which the longest is the likeliest to need
        drawn.insert(0, drawn.pop(max(range(len(drawn)), key=lambda at: drawn[at][1])))
    return Sample(
        [record for record, _ in drawn], [length for _, length in drawn], population, characters, rows
    )


def _length(record: Record) -> int:
    return 0 if record.unusable else len(record.text or "")


def _slices(record: Record) -> int:
    return max(1, _length(record) // _SLICE_CHARACTERS)


def _pieces(record: Record, numbers: list[int], item_words: int) -> Iterator[tuple[Record, int]]:
    """A slice is the items that begin in it. One in which none begins has no text."""
    if (count := _slices(record)) == 1 or not record.text:
        yield record, _length(record)
        return
    passages, length = cut(record.text, item_words), len(record.text)
    edges = [0, *(passage.start for passage in passages[1:]), length]
    for number in numbers:
        first, last = (bisect_left(edges, length * edge / count) for edge in (number, number + 1))
        text = "\n\n".join(passage.text for passage in passages[first:last])
        yield replace(record, text=text), edges[last] - edges[first]
