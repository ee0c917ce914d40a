"""Terms that the user asked to keep."""

import re
from collections.abc import Sequence

from ..lexicon import fold
from ..outcomes import Fault, Reason


def find_lost_term(source: str, rewrite: str, keep: Sequence[str]) -> Fault | None:
    kept = terms_in(rewrite, stated := terms_in(source, keep))
    lost = [term for term in stated if term not in kept]
    return Fault(Reason.TERM_LOST, ", ".join(lost)) if lost else None


def terms_in(text: str, terms: Sequence[str]) -> tuple[str, ...]:
    """The terms that a text has as whole words, in any case, singular or with a regular plural."""
    if not terms:
        return ()
    plain = _plain(text)
    return tuple(
        term
        for term in terms
        if (wanted := _plain(term))
        and wanted[:-1] in plain
        and re.search(rf"(?<!\w)(?:{re.escape(wanted)}(?:e?s)?|{re.escape(_y_plural(wanted))})(?!\w)", plain)
    )


def _y_plural(term: str) -> str:
    return term[:-1] + "ies" if term.endswith("y") else term


def _plain(text: str) -> str:
    return " ".join(fold(text).replace("-", " ").split())
