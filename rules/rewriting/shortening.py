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
    later = [clause for clause in clauses if clause.kind == Kind.INDEPENDENT]
    if not later:
        return stripped
    tails = [*(Edit(word_before(sentence, clause).end, tokens[-2].end) for clause in later), None]
    options = [[tails[0]]]
    for clause, tail in zip(later, tails[1:], strict=True):
        own = tokens[clause.first + (fold(tokens[clause.first].text) in JOINERS) : clause.last + 1]
        if own[0].is_word and not _leans_back(own):
            options.append([Edit(sentence.start, own[0].start, opens_sentence=True), tail])
    plans = [[edit for edit in (*option, *stripped) if edit] for option in options]
    whole = [edits for edits in plans if _words_left(tokens, edits) > LEAST_WORDS]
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
        main = tokens[clause.last + 2 :]
        return None if _leans_back(main) else Edit(sentence.start, main[0].start, opens_sentence=True)
    # "He did not go because it rained" need not mean that he did not go.
    if fold(tokens[clause.first].text) == "because" and is_negated(tokens[: clause.first]):
        return None
    takes_comma = clause.kind == Kind.RELATIVE and clause.subject and not is_final(sentence, clause)
    return Edit(word_before(sentence, clause).end, tokens[clause.last + bool(takes_comma)].end)


def _leans_back(tokens: Sequence[Token]) -> bool:
    """Whether a clause borrows its verb from the one before: "Although others ran, she did not." """
    rest = [token for token in tokens if token.xpos != "RB"]
    return any(
        token.upos == "AUX" and (after is None or after.upos in ("PUNCT", "CCONJ"))
        for token, after in zip(rest, [*rest[1:], None], strict=False)
    )


def _words_left(tokens: Sequence[Token], edits: Sequence[Edit]) -> int:
    return count_words([t for t in tokens if not any(edit.start <= t.start < edit.end for edit in edits)])
