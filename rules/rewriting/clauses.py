"""A clause that can be lifted out of its sentence, and the words that forbid it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from ..lexicon import fold
from ..sentences import word_set
from ..tokens import Token

BREAKS = word_set(", ; : - -- – —")
FINITE = word_set("VBD VBZ VBP MD")
JOINERS = word_set("and but so yet")
SUBJECT_PRONOUNS = word_set("i you he she it we they")
# These add a reason or a contrast. "If", "unless", "until" and "when" limit what is claimed, so they stay.
OPTIONAL_LINKS = word_set("although though whereas because")
_CONDITIONS = word_set(
    "if unless whether when whenever until provided assuming suppose according either neither nor"
)
_REPORTS = word_set(
    """say tell think believe claim argue suggest suppose hope fear doubt deny allege insist imagine expect
    predict assume assert contend feel guess wish warn wonder ask seem propose maintain speculate report"""
)
_NEGATIONS = word_set("not n't no never cannot nobody nothing none only just hardly")


class Kind(Enum):
    INDEPENDENT = auto()
    """After "and", "but" or a semicolon, with a subject of its own."""
    PREDICATE = auto()
    """After "and" or "but", sharing the first clause's subject."""
    RELATIVE = auto()
    """Set off by commas, and so not needed to say which thing is meant."""
    ADVERBIAL = auto()


@dataclass(frozen=True, slots=True)
class Clause:
    kind: Kind
    first: int
    last: int
    """Positions of its tokens, with the linking word and without the marks around it."""
    subject: range | None = None
    """For a predicate, its subject. For a relative clause, the subject that it parts from its verb."""


def has_scope(tokens: Sequence[Token]) -> bool:
    """Whether a condition or a speaker may govern later clauses, which would then be facts on their own."""
    words = [fold(token.text) for token in tokens]
    correlates = any(pair in (("not", "only"), ("not", "just")) for pair in pairwise(words))
    return correlates or not _CONDITIONS.isdisjoint(words) or any(token.lemma in _REPORTS for token in tokens)


def is_negated(tokens: Sequence[Token]) -> bool:
    return any(fold(token.text) in _NEGATIONS for token in tokens)


def count_words(tokens: Sequence[Token]) -> int:
    return sum(token.is_word for token in tokens)
