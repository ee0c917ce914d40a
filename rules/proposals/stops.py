"""Where a sentence could end early, leaving a model to make a sentence of the rest."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from ..analyser import analyse
from ..lexicon import fold, lemmas
from ..rewriting.clauses import FINITE, SUBJECT_PRONOUNS, count_words, has_scope, is_negated
from ..rewriting.surface_clauses import has_main_verb, starts_clause
from ..sentences import word_set
from ..tokens import Token
from .changes import words_of

_MARKS = word_set(", ; : – — -")
_DASHES = word_set("– — - --")
_RELATIVES = word_set("which who whom whose")
_LINKS = word_set("so while whereas although though when where those including")
_NOT_VERBS = word_set("compared according based depending regarding considering given provided assuming")
_WISHES = word_set("want need seek look wish try plan")
# After one of these, an "and" or "but" may belong to the inner clause.
_INNER = word_set("that which who whom what where why how because as after before since while though")
_OPEN_MARKS = {"(": ")", "[": "]", "“": "”", '"': '"'}
_LEAST_WORDS = 4


def stops(tokens: Sequence[Token]) -> list[int]:
    """The positions before which a full stop would leave a whole statement, with nothing hanging on it."""
    if tokens[-1].text == "?":
        return []
    return [
        at
        for at in range(_LEAST_WORDS, len(tokens) - _LEAST_WORDS)
        if tokens[at - 1].text not in _MARKS
        and _begins_addition(tokens[:at], tokens[at:])
        and _is_statement(tokens[:at], tokens[at:])
    ]


def openings_for_split(sentence: str) -> list[str]:
    """The sentence up to each stop, closed with a full stop. The stop nearest its middle comes first."""
    tokens = [token for analysed in analyse(sentence) for token in analysed.tokens]
    nearest = sorted(stops(tokens), key=lambda at: abs(at - len(tokens) / 2))
    return [f"{sentence[: tokens[at - 1].end]}.{_joint(tokens[:at], tokens[at:])}" for at in nearest]


def _joint(left: Sequence[Token], right: Sequence[Token]) -> str:
    """The next sentence's first words, where a model left to itself would drop the link."""
    words = [word for word in words_of(right[:5]) if word not in _MARKS]
    if words[0] in ("but", "so"):
        return f" {words[0].title()}"
    if words[0] == "and" and words[1] in _INNER:
        return f" {words[1].title()}"
    if words[0] == "when":
        return " This was when" if any(token.xpos == "VBD" for token in left) else " This is when"
    if words[1:3] in (["of", "which"], ["of", "whom"]):
        return f" {words[0].title()} of them"
    if words[:3] == ["at", "which", "point"]:
        return " At that point,"
    return f" In this {left[-1].text}," if words[:2] == ["in", "which"] and left[-1].xpos == "NN" else ""


def _begins_addition(left: Sequence[Token], right: Sequence[Token]) -> bool:
    """Whether `right` adds a statement of its own, rather than limiting what `left` says."""
    words = words_of(right)
    if words[0] in _MARKS:
        if words[0] in "-–" and right[0].start == left[-1].end:  # "24-yard", "1914–18"
            return False
        if words[0] in _DASHES and not _DASHES.isdisjoint([*words_of(left), *words[1:]]):  # an aside
            return False
        if words[0] == "," and words[1] not in ("and", "but") and not _runs_to_the_end(words[1:]):
            return False
        # A clause set off by a comma is asserted even inside a report or a condition.
        return _begins_aside(left, right[1:]) or (_is_asserted(left) and _begins_sequel(left, right))
    # A "not" cannot reach a clause that has a subject or an auxiliary of its own.
    is_apart = words[0] in ("and", "but") and (words[1] in SUBJECT_PRONOUNS or right[1].upos == "AUX")
    if not _is_asserted(left) or (is_negated(left) and not is_apart) or left[-1].upos == "VERB":
        return False
    if words[0] in ("and", "but", "because"):
        if words[0] == "because" and (_is_hedged(left) or left[-1].upos == "ADV"):  # "mainly because"
            return False
        # With no comma, "and" joins nouns more often than clauses: "both cells and organs are harmed".
        if words[0] == "and" and not (_begins_predicate(right[1:]) or words[1] in SUBJECT_PRONOUNS):
            return False
        if words[0] == "but" and words[1] in SUBJECT_PRONOUNS:
            return True
        return not _has_inner_clause(left) and _begins_statement(right[1:])
    is_relative = words[0] in ("that", "which", "who") and _begins_predicate(right[1:])
    return (
        (is_relative or words[:2] == ["in", "which"]) and _runs_to_the_end(words) and _ends_indefinite(left)
    )


def _has_inner_clause(left: Sequence[Token]) -> bool:
    """Not in "after the war" or "as a rule", where no verb follows the link."""
    link = next((at for at, word in enumerate(words_of(left)) if at and word in _INNER), len(left))
    return any(token.upos in ("AUX", "VERB") or "VERB" in lemmas(fold(token.text)) for token in left[link:])


def _runs_to_the_end(words: Sequence[str]) -> bool:
    """After another comma the main clause may go on, and would be left hanging on the aside."""
    return all(after in _RELATIVES for word, after in pairwise(words) if word in (",", ";"))


def _begins_aside(left: Sequence[Token], right: Sequence[Token]) -> bool:
    words = words_of(right)
    is_relative = words[0] in _RELATIVES or (words[1] in _RELATIVES and right[0].upos == "ADP")
    is_partitive = words[1] == "of" and words[2] in _RELATIVES
    is_apposition = words[0] in ("a", "an") and left[-1].is_name
    return is_relative or is_partitive or is_apposition or (words[0] == "but" and "if" not in words_of(left))


def _begins_sequel(left: Sequence[Token], right: Sequence[Token]) -> bool:
    mark, link = words_of(right[:2])
    if link == "and":
        opens_with_clause = fold(right[2].text) in _INNER and "," in words_of(right[2:])
        return opens_with_clause or _begins_statement(right[2:])
    if link in ("because", "as"):
        return not _is_hedged(left)
    # Before a comma and a bare clause stands an opening phrase, however like a statement it looks.
    # Before a comma and a finite verb stands the end of an aside.
    is_participle = link not in _NOT_VERBS and right[1].upos != "AUX" and not link.endswith("s")
    return mark != "," or link in _LINKS or (is_participle and _begins_predicate(right[1:]))


def _is_hedged(left: Sequence[Token]) -> bool:
    """A reason may then belong inside the "could" or the "not"."""
    return is_negated(left) or any(token.xpos == "MD" for token in left)


def _begins_statement(tokens: Sequence[Token]) -> bool:
    return _begins_predicate(tokens) or starts_clause(tokens)


def _begins_predicate(tokens: Sequence[Token]) -> bool:
    """Leniently: the tagger takes many verbs for nouns, and a wrong guess costs only a call."""
    verb = next((token for token in tokens if token.xpos != "RB"), tokens[0])
    word = fold(verb.text)
    may_be_verb = word.endswith(("ing", "ed", "s")) and "VERB" in lemmas(word)
    return not verb.is_name and (verb.upos in ("AUX", "VERB") or may_be_verb)


def _ends_indefinite(left: Sequence[Token]) -> bool:
    """In "found a gene that ...", the clause tells more of one thing. After "the" or "any" it says which."""
    phrase = takewhile(lambda token: token.upos in ("NOUN", "ADJ", "PROPN"), reversed(left))
    size = len(list(phrase))
    is_actual = all(token.xpos != "MD" and token.lemma not in _WISHES for token in left)
    if not (is_actual and 0 < size < len(left) - 1):
        return False
    return left[-size - 1].lemma == "a" and left[-size - 2].lemma not in ("be", "of", "like", "as")


def _is_asserted(left: Sequence[Token]) -> bool:
    """No condition or speaker governs what follows. "Tells the story" reports nothing."""
    return not has_scope(
        [token for token, after in pairwise([*left, left[0]]) if not _tells_of(token, after)]
    )


def _tells_of(token: Token, after: Token) -> bool:
    return token.lemma == "tell" and after.upos == "DET"


def _is_statement(left: Sequence[Token], right: Sequence[Token]) -> bool:
    words = words_of(left)
    if count_words(left) < _LEAST_WORDS or has_scope(right[-4:]) or _is_enclosed(words):
        return False
    if left[-1].upos in ("ADP", "DET", "CCONJ", "SCONJ", "AUX") or words[-1] in ("follows", "following"):
        return False
    # The last clause must be whole: not "..., but after I left", nor "..., and the town".
    links = [at for at, word in enumerate(words) if word in ("and", "but") and words[at - 1] == ","]
    if links and (words[links[-1] + 1] in _INNER or not any(t.xpos in FINITE for t in left[links[-1] :])):
        return False
    # An opening phrase or clause ends at a comma, and the main clause follows it.
    starts = [0, *(at + 1 for at, word in enumerate(words) if word == ",")]
    opens_with_clause = left[0].upos == "SCONJ" or words[0] in _INNER or words[:2] == ["considering", "that"]
    # Before these, a statement is all but certain, whatever the light tagger made of its verb.
    is_closed = right[0].text == ";" or words_of(right[:2]) == [",", "but"]
    if is_closed and not opens_with_clause and any(token.upos == "AUX" for token in left):
        return True
    return any(has_main_verb(left[start:]) for start in starts[opens_with_clause:])


def _is_enclosed(words: Sequence[str]) -> bool:
    return any(
        words.count(opening) % 2 if opening == closing else words.count(opening) != words.count(closing)
        for opening, closing in _OPEN_MARKS.items()
    )
