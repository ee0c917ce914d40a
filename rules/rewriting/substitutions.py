"""The table of hard words and phrases, and the easy ones that may stand in for them."""

from collections import defaultdict
from collections.abc import Mapping, Set
from configparser import ConfigParser
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from pathlib import Path

from ..levels import Level
from ..lexicon import fold
from ..words import default_word_list


class Part(StrEnum):
    NOUN = "noun"
    VERB = "verb"
    ACTIVE_VERB = "active_verb"
    ADJECTIVE = "adjective"
    ADVERB = "adverb"
    OPENER = "opener"
    PHRASE = "phrase"


@dataclass(frozen=True, slots=True)
class Context:
    """The neighbours that show which sense of a hard word is meant."""

    words: frozenset[str] = frozenset()
    wanted: bool = False
    either_side: bool = False

    @classmethod
    def parse(cls, text: str) -> "Context":
        words = text.split()
        return cls(frozenset(words[1 + (words[0] == "not") :]), words[0] != "not", words[0] == "near")

    def holds(self, before: Set[str], after: Set[str]) -> bool:
        return self.words.isdisjoint(before | after if self.either_side else after) != self.wanted


@dataclass(frozen=True, slots=True)
class Substitution:
    part: Part
    hard: tuple[str, ...]
    easy: str
    level: Level | None
    """Of the hard side. None where it gives way at every target: a wordy phrase, or a user's entry."""
    context: Context = field(default_factory=Context)

    @property
    def head(self) -> int:
        """The position of the hard word that inflects."""
        return len(self.hard) - 1 if self.part == Part.NOUN else 0


Entries = Mapping[Part, Mapping[str, str]]
Table = Mapping[str, tuple[Substitution, ...]]
"""By the first hard word, in order of precedence."""


def level_of(phrase: str) -> Level:
    return max(map(default_word_list().word_level, phrase.split()))


@cache
def built_in_table() -> Table:
    file = ConfigParser()
    file.read_string((Path(__file__).parent / "substitutions.txt").read_text(encoding="utf-8"))
    table = defaultdict(list)
    for part in Part:
        for key, easy in file[part].items():
            hard, _, around = key.partition(",")
            level = level_of(hard) if level_of(hard) > level_of(easy) else None
            context = Context.parse(around) if around else Context()
            table[hard.split()[0]].append(Substitution(part, tuple(hard.split()), easy, level, context))
    return {
        word: tuple(sorted(found, key=lambda entry: (-len(entry.hard), not entry.context.wanted)))
        for word, found in table.items()
    }


def table_with(own: Entries) -> Table:
    """The built-in table, with a user's entries ahead of it."""
    table = dict(built_in_table())
    entries = [
        Substitution(part, tuple(fold(hard).split()), easy, None)
        for part, pairs in own.items()
        for hard, easy in pairs.items()
    ]
    for entry in sorted(entries, key=lambda entry: len(entry.hard)):
        table[entry.hard[0]] = (entry, *table.get(entry.hard[0], ()))
    return table
