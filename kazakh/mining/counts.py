"""The counting pass: what it reads from a row, what it stores for a shard, and adding shards up."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ...corpus.documents import cut
from ...corpus.records import Record
from ..pairs import SOURCE
from ..repair import repair
from ..settings import MiningSettings
from ..text import is_kazakh, is_noisy, is_word, split_sentences, tokens_of
from .complexity import is_involved

OPENER = "^"
"""Marks a sentence's first word, whose capital says nothing about it."""

_COUNTS = pa.struct([("key", pa.string()), ("count", pa.int64())])
_SCHEMA = pa.schema(
    [("words", pa.list_(_COUNTS)), ("seen", pa.list_(_COUNTS)), ("sentences", pa.list_(pa.struct(SOURCE)))]
)
_SHARDS_ADDED_AT_ONCE = 32


class Scan(NamedTuple):
    words: str = ""
    """Those of its Kazakh sentences, as one string, which is quick to send."""
    involved: Sequence[tuple[int, str]] = ()
    """The sentences that may turn out complex, each with its number in the row."""
    sentences: int = 0
    not_kazakh: int = 0
    too_long: int = 0
    noisy: int = 0


def sentences_in(text: str) -> list[str]:
    text = repair(text)
    paragraphs = [passage.text for passage in cut(text, len(text))] if "\n" in text else [text]
    return [sentence for paragraph in paragraphs for sentence in split_sentences(paragraph)]


def scan(text: str, settings: MiningSettings) -> Scan:
    sentences, words, involved, too_long, noisy = sentences_in(text), [], [], 0, 0
    for number, sentence in enumerate(sentences, 1):
        tokens = tokens_of(sentence)
        if not is_kazakh(sentence, tokens):
            continue
        if is_noisy(sentence):
            noisy += 1
            continue
        words.append(OPENER + " ".join(tokens))
        length = sentence.count(" ") + 1
        if length > settings.longest:
            too_long += 1
        elif is_involved(length, [tokens[0].lower(), *tokens[1:]], settings):
            involved.append((number, sentence))
    not_kazakh = len(sentences) - len(words) - noisy
    return Scan(" ".join(words), involved, len(sentences), not_kazakh, too_long, noisy)


def counts_table(rows: Sequence[tuple[Record, Scan]]) -> pa.Table:
    """One row for them all, so that each of the three parts can be read alone."""
    words = Counter(" ".join(found.words for _, found in rows).split())
    seen = Counter(str(record.unusable) for record, _ in rows if record.unusable)
    sentences = [
        (record.source_file, record.source_row, number, f"{record.id}#{number}", text, record.extra)
        for record, found in rows
        for number, text in found.involved
    ]
    seen["involved"] = len(sentences)
    for name in ("sentences", "not_kazakh", "too_long", "noisy"):
        seen[name] = sum(getattr(found, name) for _, found in rows)
    kazakh = [counted for counted in words.items() if is_word(counted[0].lstrip(OPENER).lower())]
    return pa.table([[kazakh], [list(seen.items())], [sentences]], schema=_SCHEMA)


def part_of(table: pa.Table, name: str) -> pa.Table:
    return pa.Table.from_struct_array(pc.list_flatten(table[name].combine_chunks()))


def add_up(tables: Iterable[pa.Table], name: str) -> dict[str, int]:
    """The totals of `words` or `seen`. Memory grows with the keys, and not with the shards."""
    parts = [pa.schema(_COUNTS).empty_table()]
    for table in tables:
        parts.append(part_of(table, name))
        if len(parts) > _SHARDS_ADDED_AT_ONCE:
            parts = [_summed(parts)]
    return dict(zip(*_summed(parts).to_pydict().values(), strict=True))


def _summed(parts: Sequence[pa.Table]) -> pa.Table:
    total = pa.concat_tables(parts).group_by("key", use_threads=False).aggregate([("count", "sum")])
    return pa.table({"key": total["key"], "count": total["count_sum"]})
