"""Splitting off a clause that opens its sentence, where a plain link between two sentences says the same."""

from collections.abc import Sequence

from ..lexicon import fold
from ..sentences import word_set
from ..tokens import Sentence, Token
from .boundaries import LEAST_WORDS
from .clauses import FINITE, SUBJECT_PRONOUNS, count_words, has_scope, is_negated
from .edits import Edit, apply
from .enclosures import enclosures
from .surface_clauses import starts_clause

_LINKS = {
    ("although",): "But",
    ("even", "though"): "But",
    ("though",): "But",
    ("because",): "So",
    ("considering", "that"): "So",
    ("given", "that"): "So",
    ("while",): "But",
}
# Only of the past: "After it rains, ..." does not say that it rains.
_PAST_LINKS = {("after",): "After that,", ("when",): "At that time,"}
_CONCEDING = word_set("may might can some many most generally usually often")
_REFERRING = word_set("he she it they his her its their him them")


def split_fronted(sentence: Sentence) -> str:
    """ "Although A, B" becomes "A. But B"."""
    tokens, words = sentence.tokens, [fold(token.text) for token in sentence.tokens]
    opener = next((key for key in (*_LINKS, *_PAST_LINKS) if tuple(words[: len(key)]) == key), None)
    if opener is None or "," not in words or words[-1] == "?" or enclosures(sentence):
        return sentence.text
    comma = words.index(",")
    inner, main = tokens[len(opener) : comma], tokens[comma + 1 :]
    verbs = [token for token in inner if token.xpos in FINITE]
    if min(count_words(inner), count_words(main)) < LEAST_WORDS or not verbs or words[len(opener)] == "of":
        return sentence.text
    if opener == ("while",) and not _concedes(inner):
        return sentence.text
    # A pronoun in the opening clause may stand for something that only the main clause names.
    looks_ahead = not _REFERRING.isdisjoint(words[:comma]) and words[comma + 1] not in SUBJECT_PRONOUNS
    is_one_event = (
        all(verb.xpos == "VBD" for verb in verbs) and "would" not in words and not is_negated(tokens)
    )
    if (
        looks_ahead
        or has_scope(main[-4:])
        or not starts_clause(main)
        or (opener in _PAST_LINKS and not is_one_event)
    ):
        return sentence.text
    if not (starts_clause(inner) or opener[-1] == "that"):
        return sentence.text
    link = (_LINKS | _PAST_LINKS)[opener]
    opening = Edit(sentence.start, inner[0].start, opens_sentence=True)
    return apply(sentence, [opening, Edit(inner[-1].end, main[0].start, f". {link} ")])


def _concedes(clause: Sequence[Token]) -> bool:
    """Whether "while" means "although" and not "during"."""
    words = [fold(token.text) for token in clause]
    return words[:2] in (["there", "is"], ["there", "are"]) or not _CONCEDING.isdisjoint(words)
