"""Rule 6: split a long sentence. Splitting alone loses no fact."""

from collections.abc import Sequence
from itertools import takewhile

from ..lexicon import fold
from ..sentences import word_set
from ..tokens import Sentence, Token
from .boundaries import LEAST_WORDS, find_clauses, is_final, word_before
from .clauses import FINITE, SUBJECT_PRONOUNS, Clause, Kind, count_words, has_scope, is_negated
from .edits import Edit, apply, capitalised, written
from .shortening import trimming

# After "which", these verbs nearly always speak of the whole clause before.
_CONSEQUENCES = word_set("mean make cause lead allow help result explain")
_DEFINITE = word_set("the this that these those my your his her its our their")
_LONGEST_REPEATED_SUBJECT = 5


def split_sentence(sentence: Sentence, longer_than: int = 0) -> str:
    return apply(sentence, splitting(sentence, find_clauses(sentence), longer_than))


def splitting(sentence: Sentence, clauses: Sequence[Clause], longer_than: int) -> list[Edit]:
    return [edit for edits in _splits(sentence, clauses, longer_than).values() for edit in edits]


def splitting_and_trimming(sentence: Sentence, clauses: Sequence[Clause], budget: int) -> list[Edit]:
    splits = _splits(sentence, clauses, budget)
    cuts = sorted(clause.first or clause.last + 1 for clause in splits)
    # Dropping the last clause of "A. B, and C" is safe; dropping from a clause that was moved is not.
    others = [clause for clause in clauses if clause not in splits and is_final(sentence, clause)]
    edits = [edit for each in splits.values() for edit in each]
    return edits + trimming(sentence, others, budget, cuts) if splits else []


def _splits(sentence: Sentence, clauses: Sequence[Clause], longer_than: int) -> dict[Clause, list[Edit]]:
    tokens, splits, start = sentence.tokens, {}, 0
    for clause in clauses if count_words(tokens) > longer_than else ():
        interrupts = clause.first == 0 or (clause.kind == Kind.RELATIVE and clause.subject)
        sides = (
            tokens[clause.first + 1 : clause.last + 1],
            tokens if interrupts else tokens[start : clause.first],
        )
        has_room = clause.first >= start and min(map(count_words, sides)) >= LEAST_WORDS
        if has_room and (edits := _split(sentence, clause)):
            splits[clause] = edits
            start = clause.last + 1 if interrupts else clause.first
    return splits


def _split(sentence: Sentence, clause: Clause) -> list[Edit]:
    if clause.first == 0:
        return _after_opening(sentence, clause)
    if clause.kind == Kind.RELATIVE and clause.subject:
        return _around_relative(sentence, clause, clause.subject)
    link, following = sentence.tokens[clause.first : clause.first + 2]
    end, word = word_before(sentence, clause).end, fold(link.text)
    if clause.kind == Kind.INDEPENDENT:
        opener = following if word == "and" else link
        return [Edit(end, opener.start, ". ", opens_sentence=True)] if opener.is_word else []
    opening = _opening_for(sentence, clause, word)
    return [Edit(end, link.end, f". {opening}")] if opening else []


def _opening_for(sentence: Sentence, clause: Clause, link: str) -> str | None:
    """The words that take the link's place, to make the clause a sentence."""
    before = sentence.tokens[: clause.first]
    if clause.subject:
        subject = _repeated(sentence, clause.subject)
        return subject and (f"But {subject}" if link == "but" else capitalised(subject))
    if not is_final(sentence, clause) or has_scope(before):
        return None
    if link == "because":
        is_plain = not is_negated(before) and all(token.xpos != "MD" for token in before)
        return "This is because" if is_plain else None
    if clause.kind == Kind.ADVERBIAL:
        return None if any(fold(token.text) == "but" for token in before) else "But"
    verb = _own_verb(sentence.tokens[clause.first + 1 :])
    if verb and link == "which":
        return _demonstrative(before[-2], verb)
    return _name_ending(sentence, before[:-1]) if verb and link == "who" else None


def _own_verb(tokens: Sequence[Token]) -> Token | None:
    """The verb that follows a relative pronoun, if that pronoun is its subject."""
    verb = next((token for token in tokens if token.xpos != "RB"), None)
    return verb if verb and verb.xpos in FINITE and verb.upos in ("AUX", "VERB") else None


def _demonstrative(antecedent: Token, verb: Token) -> str | None:
    if verb.xpos == "VBP" or verb.text == "were":
        return "These" if antecedent.xpos in ("NNS", "NNPS") else None
    is_singular = verb.xpos == "VBZ" or verb.text == "was"
    return "This" if is_singular or verb.lemma in _CONSEQUENCES else None


def _name_ending(sentence: Sentence, tokens: Sequence[Token]) -> str | None:
    """Not in "the son of Smith, who" or "Lee and Smith, who", where the name is not the whole antecedent."""
    size = len(list(takewhile(lambda token: token.is_name, reversed(tokens))))
    if not 0 < size < len(tokens):
        return None
    lead = tokens[-size - 1]
    return (
        written(sentence, tokens[-size].start, tokens[-1].end)
        if lead.upos == "VERB" or lead.text == "by"
        else None
    )


def _after_opening(sentence: Sentence, clause: Clause) -> list[Edit]:
    """ "Although A, B" becomes "A. But B", unless a pronoun in A stands for something in B."""
    tokens = sentence.tokens
    inner, main = tokens[1 : clause.last + 1], tokens[clause.last + 2]
    looks_ahead = any(
        fold(token.text) in ("he", "she", "it", "they", "his", "her", "its", "their") for token in inner
    )
    if (looks_ahead and fold(main.text) not in SUBJECT_PRONOUNS) or main.upos in ("ADV", "CCONJ"):
        return []
    if not (inner[0].is_word and inner[-1].text[-1].isalnum()):
        return []
    link = "So" if fold(tokens[0].text) == "because" else "But"
    return [
        Edit(sentence.start, inner[0].start, opens_sentence=True),
        Edit(inner[-1].end, main.start, f". {link} "),
    ]


def _around_relative(sentence: Sentence, clause: Clause, subject: range) -> list[Edit]:
    """ "The bridge, which is old, fell" becomes "The bridge is old. The bridge fell"."""
    tokens, repeated = sentence.tokens, _repeated(sentence, subject)
    link, last = tokens[clause.first], tokens[clause.last]
    is_own_subject = fold(link.text) in ("which", "who") and _own_verb(tokens[clause.first + 1 :])
    if not (repeated and is_own_subject and subject.start == 0 and last.text[-1].isalnum()):
        return []
    if has_scope(tokens[-4:]):  # a closing ", he said"
        return []
    return [
        Edit(tokens[subject[-1]].end, link.end),
        Edit(last.end, tokens[clause.last + 1].end, f". {capitalised(repeated)}"),
    ]


def _repeated(sentence: Sentence, subject: range) -> str | None:
    """The subject's words, if they name the same thing when said again, as "a man" or "some of us" do not."""
    tokens = sentence.tokens[subject.start : subject.stop]
    first, text = tokens[0], written(sentence, tokens[0].start, tokens[-1].end)
    is_simple = len(tokens) <= _LONGEST_REPEATED_SUBJECT and all(t.is_word or t.xpos == "POS" for t in tokens)
    if not is_simple or any(token.upos == "ADP" for token in tokens):
        return None
    if first.is_name or first.text == "I":
        return text
    return text[0].lower() + text[1:] if fold(first.text) in _DEFINITE | SUBJECT_PRONOUNS else None
