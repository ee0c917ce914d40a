"""Rules 3, 4 and 5: strip optional clauses, keep the shortest clause, and trim to a budget."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from ..lexicon import fold
from ..tokens import Sentence, Token
from .boundaries import LEAST_WORDS, find_clauses, is_final, word_before
from .clauses import JOINERS, Clause, Kind, count_words, is_negated
from .edits import Edit, apply


def strip_clauses(sentence: Sentence) -> str:
    return apply(sentence, stripping(sentence, find_clauses(sentence)))


def shortest_clause(sentence: Sentence) -> str:
    return apply(sentence, all_but_shortest(sentence, find_clauses(sentence)))


def trim(sentence: Sentence, budget: int) -> str:
    return apply(sentence, trimming(sentence, find_clauses(sentence), budget))


def stripping(sentence: Sentence, clauses: Iterable[Clause]) -> list[Edit]:
    optional = (clause for clause in clauses if clause.kind in (Kind.RELATIVE, Kind.ADVERBIAL))
    return [edit for clause in optional if (edit := _removal(sentence, clause))]


def all_but_shortest(sentence: Sentence, clauses: Sequence[Clause]) -> list[Edit]:
    tokens, stripped = sentence.tokens, stripping(sentence, clauses)
    independent = [clause for clause in clauses if clause.kind == Kind.INDEPENDENT]
    starts = [tokens[c.first + (fold(tokens[c.first].text) in JOINERS)].start for c in independent]
    ends = [word_before(sentence, clause).end for clause in independent]
    options = (
        [
            [
                Edit(sentence.start, start, opens_sentence=start > sentence.start),
                Edit(end, tokens[-2].end),
                *stripped,
            ]
            for start, end in zip([sentence.start, *starts], [*ends, tokens[-2].end], strict=True)
            if _starts_cleanly(sentence, start)
        ]
        if independent
        else []
    )
    whole = [edits for edits in options if _words_left(tokens, edits) > LEAST_WORDS]
    return min(whole, key=lambda edits: _words_left(tokens, edits), default=stripped)


def trimming(
    sentence: Sentence, clauses: Sequence[Clause], budget: int, cuts: Sequence[int] = ()
) -> list[Edit]:
    """Drops clauses from the end of each part between the `cuts`, until it fits or none is left to drop."""
    edits: list[Edit] = []
    for first, end in pairwise([0, *cuts, len(sentence.tokens)]):
        for clause in reversed(clauses):
            if _words_left(sentence.tokens[first:end], edits) <= budget:
                break
            if first <= clause.first and clause.last < end and (edit := _removal(sentence, clause)):
                edits.insert(0, edit)
    return edits


def _removal(sentence: Sentence, clause: Clause) -> Edit | None:
    tokens = sentence.tokens
    if clause.first == 0:
        return Edit(sentence.start, tokens[clause.last + 2].start, opens_sentence=True)
    # "He did not go because it rained" need not mean that he did not go.
    if fold(tokens[clause.first].text) == "because" and is_negated(tokens[: clause.first]):
        return None
    takes_comma = clause.kind == Kind.RELATIVE and clause.subject and not is_final(sentence, clause)
    return Edit(word_before(sentence, clause).end, tokens[clause.last + bool(takes_comma)].end)


def _starts_cleanly(sentence: Sentence, start: int) -> bool:
    return start == sentence.start or sentence.text[start - sentence.start].isalnum()


def _words_left(tokens: Sequence[Token], edits: Sequence[Edit]) -> int:
    return count_words([t for t in tokens if not any(edit.start <= t.start < edit.end for edit in edits)])
