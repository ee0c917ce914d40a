"""Where a sentence may be cut."""

from ..tokens import Sentence, Token
from .clauses import Clause, count_words
from .enclosures import enclosures
from .surface_clauses import surface_clauses
from .tree_clauses import tree_clauses

# Fewer words than this seldom make a sentence worth having.
LEAST_WORDS = 3
# Beyond this a "sentence" is a list or a text with no stops, and finding its clauses takes quadratic time.
_MOST_TOKENS = 150


def find_clauses(sentence: Sentence) -> list[Clause]:
    """In text order. Only statements are cut, and never inside a quotation or bracket."""
    tokens = sentence.tokens
    if not 2 * LEAST_WORDS < len(tokens) <= _MOST_TOKENS or tokens[-1].text not in (".", "!"):
        return []
    found = tree_clauses(tokens) if sentence.is_parsed else surface_clauses(tokens)
    enclosed = enclosures(sentence) if found else []

    def is_clean(clause: Clause) -> bool:
        cuts = (tokens[clause.first].start, tokens[clause.last].end)
        return (
            clause.first < clause.last
            and count_words(tokens[: clause.first] + tokens[clause.last + 1 :]) >= LEAST_WORDS
            and not any(start < cut < end for cut in cuts for start, end in enclosed)
            and (clause.first == 0 or _can_end(sentence, clause))
        )

    return sorted(filter(is_clean, found), key=lambda clause: clause.first)


def word_before(sentence: Sentence, clause: Clause) -> Token:
    """The last token before the clause and its comma or semicolon."""
    tokens = sentence.tokens
    return tokens[clause.first - (2 if clause.first > 1 and tokens[clause.first - 1].text in ",;" else 1)]


def is_final(sentence: Sentence, clause: Clause) -> bool:
    return clause.last == len(sentence.tokens) - 2


def _can_end(sentence: Sentence, clause: Clause) -> bool:
    """Whether a full stop can follow what precedes the clause, as it cannot follow `"stop,"` or "U.S."."""
    before = sentence.text[: word_before(sentence, clause).end - sentence.start].rstrip("\"”'’)]")
    return before[-1:].isalnum() or before.endswith("%")
