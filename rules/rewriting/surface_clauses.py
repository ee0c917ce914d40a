"""Finding clauses without a parse: only those that commas, linking words and plain verbs make certain."""

from collections.abc import Iterator, Sequence

from ..lexicon import fold, inflections, lemmas
from ..sentences import word_set
from ..tokens import Token
from .clauses import BREAKS, FINITE, JOINERS, OPTIONAL_LINKS, SUBJECT_PRONOUNS, Clause, Kind, has_scope

_NOMINAL = word_set("NOUN PROPN PRON NUM")
_IN_A_SUBJECT = _NOMINAL | word_set("DET ADJ ADP ADV PART SYM")
_EMBEDDING = word_set(
    """that which who whom whose what where why how because although though while whilst whereas since as
    after before once than :"""
)
_NAMING = word_set("call name entitle title dub term")
_LONGEST_SUBJECT = 9


def surface_clauses(tokens: Sequence[Token]) -> list[Clause]:
    words = [fold(token.text) for token in tokens]
    return [*_opening(tokens, words), *_interrupting(tokens, words), *_following(tokens, words)]


def _opening(tokens: Sequence[Token], words: Sequence[str]) -> Iterator[Clause]:
    """ "Although A, B." With a second comma, there is no telling where A ends."""
    if words[0] in OPTIONAL_LINKS and sum(word in BREAKS for word in words) == 1 and "," in words:
        comma = words.index(",")
        if starts_clause(tokens[1:comma]) and starts_clause(tokens[comma + 1 :]):
            yield Clause(Kind.ADVERBIAL, 0, comma - 1)


def _interrupting(tokens: Sequence[Token], words: Sequence[str]) -> Iterator[Clause]:
    """ "The bridge, which is old, fell." """
    breaks = [at for at, word in enumerate(words) if word in BREAKS]
    if len(breaks) != 2 or any(words[at] != "," for at in breaks):
        return
    opening, closing = breaks
    subject, predicate = tokens[:opening], tokens[closing + 1]
    is_subject = bool(subject) and subject[0].upos not in ("ADP", "ADV") and _is_noun_phrase(subject)
    # The tagger has no context after a comma, but a sentence of this shape has nowhere else for its verb.
    lemma = lemmas(words[closing + 1]).get("VERB", "")
    is_verb = predicate.xpos in FINITE or "VBD" in inflections(words[closing + 1], lemma, "VERB")
    if is_subject and words[opening + 1] in ("which", "who") and is_verb:
        yield Clause(Kind.RELATIVE, opening + 1, closing - 1, range(opening))


def _following(tokens: Sequence[Token], words: Sequence[str]) -> Iterator[Clause]:
    """The clauses after the main one. Each runs to the end of the sentence."""
    main, last = 0, len(tokens) - 2
    for at in range(2, last):
        word, mark = words[at], words[at - 1]
        if not (mark == ";" or word in JOINERS or word in OPTIONAL_LINKS or word in ("which", "who")):
            continue
        if not has_main_verb(tokens[main:at]):
            continue
        if _is_independent(tokens[main:at], tokens[at:]):
            yield Clause(Kind.INDEPENDENT, at, last)
            main = at
        elif not BREAKS.isdisjoint(words[at:]):
            continue
        elif word in ("which", "who") and mark == ",":
            yield Clause(Kind.RELATIVE, at, last)
        elif word in OPTIONAL_LINKS and starts_clause(tokens[at + 1 :]):
            ends_a_thought = mark == "," or (
                word != "though" and tokens[at - 1].upos in ("NOUN", "PROPN", "ADJ")
            )
            if ends_a_thought and _EMBEDDING.isdisjoint(words[main:at]):
                yield Clause(Kind.ADVERBIAL, at, last)


def _is_independent(left: Sequence[Token], right: Sequence[Token]) -> bool:
    link, mark = fold(right[0].text), left[-1].text
    rest = right[1:] if link in JOINERS else right
    if has_scope(left) or has_scope(right[-4:]):  # or a closing ", he said"
        return False
    if mark == ";":
        aside = 2 if rest[0].upos == "ADV" and rest[1].text == "," else 0
        is_list = any(token.text == ":" for token in left) or any(token.text == ";" for token in right)
        return not is_list and starts_clause(rest[aside:])
    if link not in JOINERS or not starts_clause(rest):
        return False
    is_plain = _EMBEDDING.isdisjoint(fold(token.text) for token in left)
    has_pronoun = fold(rest[0].text) in SUBJECT_PRONOUNS or rest[0].xpos == "EX"
    if mark != ",":
        has_pronoun &= fold(rest[1].text) != "'s"  # "it's" is often a slip for "its"
        return link in ("and", "but") and is_plain and has_pronoun and fold(rest[0].text) not in ("i", "you")
    if link != "and":
        return True
    # In "A, B, and C were there", the comma belongs to a list.
    since_comma = max((at for at, token in enumerate(left[:-1]) if token.text == ","), default=0)
    return is_plain and (has_pronoun or since_comma == 0 or starts_clause(left[since_comma + 1 :]))


def has_main_verb(tokens: Sequence[Token]) -> bool:
    """Whether a verb with a subject comes before anything that could embed it."""
    for at, token in enumerate(tokens):
        if at == 0 and fold(token.text) == "that" and tokens[1:] and tokens[1].upos == "AUX":
            return True
        if fold(token.text) in _EMBEDDING or token.upos == "SCONJ" or token.xpos == "WRB":
            return False
        if _is_finite(tokens, at, surely=False):
            return True
    return False


def starts_clause(tokens: Sequence[Token]) -> bool:
    verb = next((at for at in range(min(len(tokens), _LONGEST_SUBJECT + 1)) if _is_finite(tokens, at)), 0)
    subject = [token for token in tokens[:verb] if token.xpos != "RB"]
    if not subject:
        return False
    if fold(subject[-1].text) in SUBJECT_PRONOUNS:  # "in 1990 he left", but not "the book he wrote"
        return len(subject) == 1 or (subject[0].upos == "ADP" and _is_noun_phrase(subject[1:-1]))
    stands_alone = len(subject) == 1 and fold(subject[0].text) in ("this", "these")
    return stands_alone or (subject[0].upos != "ADP" and _is_noun_phrase(subject))


def _is_noun_phrase(tokens: Sequence[Token]) -> bool:
    return (
        0 < len(tokens) <= _LONGEST_SUBJECT
        and tokens[-1].upos in _NOMINAL
        and all(token.upos in _IN_A_SUBJECT and token.xpos not in ("TO", "WRB") for token in tokens)
        and _EMBEDDING.isdisjoint(fold(token.text) for token in tokens)
    )


def _is_finite(tokens: Sequence[Token], at: int, surely: bool = True) -> bool:
    """The tag is not enough: the light tagger takes "the city limits" and "the money raised" for clauses."""
    verb = tokens[at]
    before = next((token for token in reversed(tokens[max(at - 3, 0) : at]) if token.xpos != "RB"), None)
    if verb.xpos not in FINITE or before is None:
        return False
    if fold(before.text) in SUBJECT_PRONOUNS or fold(before.text) in ("this", "these"):
        return True
    if verb.xpos == "MD" and before.upos == "ADJ":  # a noun that the tagger does not know
        return True
    if before.upos not in _NOMINAL and before.text not in (")", "%"):
        return False
    after = tokens[at + 1] if at + 1 < len(tokens) else verb
    if verb.upos == "AUX":
        return True
    if verb.xpos != "VBD":
        return _is_only_verb(verb) or after.upos == "DET"
    if "VBN" not in inflections(fold(verb.text), verb.lemma, "VERB"):
        return True
    has_object = after.upos in ("DET", "PRON", "NUM", "PROPN") or after.text == "that"
    return verb.lemma not in _NAMING and (has_object or not (surely or after.text == "by"))


def _is_only_verb(token: Token) -> bool:
    return set(lemmas(fold(token.text))) == {"VERB"}
