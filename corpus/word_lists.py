"""Reading a user's word list: EFLLex, or any table of words and levels."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial

from ..rules.errors import UsageError
from ..rules.levels import Level
from ..rules.lexicon import fold
from .files import InputFile
from .places import locate
from .readers import is_readable, open_source
from .readers.delimited import open_delimited
from .readers.rows import Row, Rows, find_columns
from .readers.streams import detect_encoding, read_lines
from .settings import ReadSettings

Entry = tuple[str, str, Level]
"""A word, its tag or "", and its level."""

_WORD_COLUMNS = ("word", "headword", "lemma", "term", "words")
_LEVEL_COLUMNS = ("level", "cefr", "cefr_level")
_EFLLEX_COLUMNS = {level: f"level_freq@{level.name.lower()}" for level in Level if level < Level.C2}
_BARE_ENTRY = re.compile(r'\s*"?([^",;|\t]+)"?\s*[,;|\t]\s*"?([ABC][12])"?[\s,;|]*', re.IGNORECASE)


@dataclass(frozen=True)
class WordTable:
    """A list's contents, which travel with the settings to machines that do not have its file."""

    name: str
    levels: Mapping[tuple[str, str], Level] = field(repr=False, hash=False)

    def __str__(self) -> str:
        """Changes with any word's level, and not with how the file was saved."""
        entries = sorted((word, tag, level.name) for (word, tag), level in self.levels.items())
        return f"{self.name} (contents {hashlib.sha256(repr(entries).encode()).hexdigest()[:16]})"


def read_word_list(url: str) -> WordTable:
    """A word that is listed twice is as easy as its easier entry."""
    place, name = locate(url)
    entry = place.find(name) if name else None
    if entry is None:
        raise UsageError(f"--word-list: there is no file {url}")
    levels: dict[tuple[str, str], Level] = {}
    for written, tag, level in _entries(InputFile(name, place, entry).preloaded()):
        # Lists give a word's spellings as "colour/color".
        for word in filter(None, map(str.strip, fold(written).split("/"))):
            levels[word, tag] = min(level, levels.get((word, tag), level))
    if not levels:
        raise UsageError(f"--word-list: {url} lists no word with a level")
    return WordTable(name, levels)


def _entries(file: InputFile) -> Iterator[Entry]:
    # EFLLex is also handed out under a name with no ending.
    is_table = is_readable(file.name) and not file.name.lower().endswith((".txt", ".csv", ".tsv"))
    if not is_table and (bare := _without_header(file)):
        yield from bare
        return
    word_column, rows = _open(file, is_table)
    with closing(rows.read()) as read:
        for number, row in enumerate(read, 1):
            try:
                yield from _entry(row, word_column)
            except ValueError as error:
                raise UsageError(f"--word-list: {file.name}, row {number}: {error}") from None


def _without_header(file: InputFile) -> list[Entry]:
    entries: list[Entry] = []
    with closing(read_lines(file, detect_encoding(file))) as lines:
        for line in (line for line in lines if line.strip(" \t\n,;|")):
            if not (match := _BARE_ENTRY.fullmatch(line)):
                if entries:
                    raise UsageError(f"--word-list: {file.name}: {line.strip()[:60]!r} is no word and level")
                break
            entries.append((match[1], "", Level.parse(match[2])))
    return entries


def _open(file: InputFile, is_table: bool) -> tuple[str, Rows]:
    for column in _WORD_COLUMNS:
        settings = ReadSettings(text_column=column)
        with suppress(UsageError):
            return column, open_source(file, settings).rows if is_table else open_delimited(file, settings)
    raise UsageError(
        f"--word-list: {file.name} must be a table with the columns `word` and `level`, or EFLLex"
    )


def _entry(row: Row, word_column: str) -> Iterator[Entry]:
    if row.fault:
        raise ValueError(f"it cannot be read ({row.fault}); check its quotes and separators")
    cell = partial(_cell, row)
    word, level = cell(word_column), cell(*_LEVEL_COLUMNS)
    if cell(_EFLLEX_COLUMNS[Level.A1]) is not None:
        yield from _efllex_entry(word or "", row)
    elif level is None:
        raise ValueError("there is no column `level` or `cefr`")
    elif word and level:
        yield word, "", Level.parse(level[:40])


def _efllex_entry(word: str, row: Row) -> Iterator[Entry]:
    """Alfter and Gombert: the first level at which the word occurs, and above A1, the one below that."""
    tag = _cell(row, "tag")
    if not tag:
        raise ValueError("an EFLLex row needs a `tag`")
    for level, column in _EFLLEX_COLUMNS.items():
        frequency = _cell(row, column) or "0"
        try:
            occurs = float(frequency.replace(",", ".")) > 0
        except ValueError:
            raise ValueError(f"{column} is {frequency[:40]!r}, which is not a number") from None
        if occurs:
            yield word, tag.upper()[:2], Level(max(level - 1, Level.A1))
            return


def _cell(row: Row, *names: str) -> str | None:
    """None if the row has no such column."""
    for name in names:
        if column := find_columns(tuple(row.cells), name, None).text:
            return "" if row.cells[column] is None else str(row.cells[column]).strip()
    return None
