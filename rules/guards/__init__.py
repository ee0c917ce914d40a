"""Exact checks that a rewrite is whole and keeps its source's literals, terms, numbers and names."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..outcomes import Fault, Reason
from .form import find_fragment, find_loop, find_other_language, find_remnant, find_talk
from .literals import find_literal_change
from .names import find_name_fault, name_changes, names
from .numbers import find_number_fault, number_changes
from .passage import read
from .quantities import quantities
from .terms import find_lost_term, terms_in

__all__ = ["FactChanges", "changed_facts", "facts", "find_fault", "terms_in"]


@dataclass(frozen=True, slots=True)
class FactChanges:
    lost: tuple[str, ...]
    added: tuple[str, ...]


def find_fault(source: str, rewrite: str, keep: Sequence[str] = (), context: str = "") -> Fault | None:
    """The first reason not to deliver a cleaned rewrite of a sentence or a paragraph.

    `context` is the text around the source. Its names may appear in the rewrite, in place of a pronoun.
    """
    if not rewrite.strip() or (any(map(str.isalnum, source)) and not any(map(str.isalnum, rewrite))):
        return Fault(Reason.EMPTY_REPLY)
    if rewrite == source:
        return None
    old, new = read(source), read(rewrite)
    return (
        find_talk(old, new)
        or find_other_language(old, new)
        or find_loop(old, new)
        or find_literal_change(source, rewrite)
        or find_fragment(old, new)
        or find_remnant(old, new)
        or find_lost_term(source, rewrite, keep)
        or find_number_fault(old, new)
        or find_name_fault(old, new, read(context))
    )


def facts(text: str) -> tuple[str, ...]:
    """The names and numbers of a text: distinct, as written, in text order."""
    passage = read(text)
    found = [(name.first, name.text) for name in names(passage)]
    found += [(quantity.first, quantity.text) for quantity in quantities(passage) if not quantity.is_loose]
    return tuple(dict.fromkeys(written for _, written in sorted(found)))


def changed_facts(source: str, rewrite: str) -> FactChanges:
    """The names and numbers, as written, that only one of the two texts has."""
    old, new = read(source), read(rewrite)
    lost_names, added_names = name_changes(old, new, read(""))
    lost, added = ([quantity.text for quantity in found] for found in number_changes(old, new))
    return FactChanges(tuple(dict.fromkeys(lost_names + lost)), tuple(dict.fromkeys(added_names + added)))
