"""A statement that the rewrite denies and the source affirms, or the reverse.

Simplifying often adds a sound "not" ("obsolete", "not used now"), so an added one is a fault only where the
source affirms the very same word.
"""

import re
from collections.abc import Iterable
from functools import cache

from ..outcomes import Fault, Reason
from ..sentences import word_set
from .alignment import counterpart
from .antonyms import are_opposite, positive_of
from .passage import Passage, Word, positions, stem

NEGATIONS = word_set("not no never none nobody nothing nowhere neither nor without")
# Words that a plain "not" often rewords: "fails to" and "does not", "rare" and "not common".
_IMPLICIT = word_set(
    """lack fail refuse deny reject avoid prevent stop cease ban forbid prohibit absent absence rare rarely
    seldom hardly barely scarcely scarce few little less least only unless until except instead rather
    against despite doubt ignore neglect miss lose free shortage limit restrict exclude difficult hard
    struggle too poor wrong false mystery secret hidden alone empty remain decline oppose forget quit
    abandon resistant different loss reluctant extinct non yet eliminate dispense remove off"""
)
_IDIOM = re.compile(
    r"not (?:only|help \w+ing|simply|merely|just(?! \d))\b"
    r"|no (?:matter|doubt|other|one else|\.)|(?:nobody|nothing) else"
)
_SCOPE_WORDS = 5
_COMPANY_WORDS = 8
# With this many content words in common, two uses of a word make the same statement.
_SAME_COMPANY = 4
_LONGEST_STRETCH = 60
# Past this many words, the counterpart of a lost "not" is too vague to say that nothing echoes it.
_CLEAR_STRETCH = 30
_MOST_USES_COMPARED = 8


def find_negation_change(source: Passage, rewrite: Passage) -> Fault | None:
    # A "not" that has only moved is still counted.
    has_fewer = len(_denials(rewrite)) < len(_denials(source))
    for verb, denying, other in (("lost", source, rewrite), ("added", rewrite, source)):
        for at in _denials(denying):
            target = _denied_word(denying, at)
            if target is None or _is_question(denying, at) or _is_doubled(denying, at, target):
                continue
            is_lost = denying is source and has_fewer and _has_no_echo(source, target, rewrite)
            if is_lost or _is_affirmed(denying, target, other):
                first = at - (denying.words[at].token.text.lower() in ("n't", "n’t"))
                return Fault(Reason.NEGATION_CHANGED, f"{verb} {denying.written(max(first, 0), target)}")
    return None


def _denials(passage: Passage) -> list[int]:
    return [
        at
        for at, form in enumerate(passage.forms)
        if form in NEGATIONS
        and not passage.words[at].token.is_name
        and not _IDIOM.match(" ".join(passage.forms[at : at + 3]))
        and (passage.form(at - 1), form) != ("or", "not")
    ]


def _denied_word(passage: Passage, at: int) -> int | None:
    for distance, word in enumerate(passage.after(at, _SCOPE_WORDS), 1):
        if word.clause != passage.words[at].clause or not word.form[:1].isalnum():
            break
        if word.is_content or word.token.upos == "VERB":
            return at + distance
    return None


def _is_question(passage: Passage, at: int) -> bool:
    return passage.sentences[passage.words[at].sentence].text.endswith("?")


def _is_doubled(passage: Passage, at: int, target: int) -> bool:
    """Two negatives may be reworded as none: "not unusual", "impossible without"."""
    near = (*passage.before(at, 1), *passage.after(at, target - at + 1))
    return any(word.form in ("less", "without") or positive_of(word.form) for word in near)


def _is_affirmed(denying: Passage, target: int, other: Passage) -> bool:
    """Whether the other text has the denied word in the same company, with nothing negative about it."""
    denied = denying.words[target].stem
    uses, own_uses = positions(other).get(denied, []), positions(denying)[denied]
    if not uses or max(len(uses), len(own_uses)) > _MOST_USES_COMPARED:
        return False
    kept = _stems_near(denying, target)
    if any(_is_in_doubt(other, at, kept) for at in uses):
        return False
    company = denying.neighbours(target, _COMPANY_WORDS)
    fit, use = max((len(company & other.neighbours(at, _COMPANY_WORDS)), at) for at in uses)
    # The denying text may also affirm the word elsewhere, and that use may be the one that corresponds.
    rivals = [
        len(denying.neighbours(at, _COMPANY_WORDS) & other.neighbours(use, _COMPANY_WORDS))
        for at in own_uses
        if at != target and not _is_in_doubt(denying, at, set())
    ]
    if len(uses) <= len(rivals) and max(rivals) >= fit:
        return False
    if fit >= _SAME_COMPANY:
        return True
    return fit >= min(2, len(company) // 2) and not _has_negative(_surroundings(denying, target, other), kept)


def _has_no_echo(source: Passage, target: int, rewrite: Passage) -> bool:
    """Whether the denied word was reworded with nothing negative or opposite in its place."""
    denied = source.words[target]
    if denied.stem in rewrite.stems or _has_negative([denied], set()):
        return False
    around = _surroundings(source, target, rewrite)
    if not 0 < len(around) <= _CLEAR_STRETCH or _has_negative(around, set()):
        return False
    scope = [word.form for word in (denied, *source.after(target, 3)) if word.is_content]
    return not any(are_opposite(word.form, form) for word in around for form in scope)


def _is_in_doubt(passage: Passage, at: int, kept: set[str]) -> bool:
    clause = passage.words[at].clause
    before = [word for word in passage.before(at, 10) if word.clause == clause or word.form in NEGATIONS]
    after = [word for word in passage.after(at, _SCOPE_WORDS) if word.clause == clause]
    return _is_question(passage, at) or _has_negative(before + after, kept)


def _has_negative(words: Iterable[Word], kept: set[str]) -> bool:
    """A word such as "rarely" cannot stand for a "not" if the text with the "not" has kept it too."""
    return any(
        word.form in NEGATIONS
        or (word.stem not in kept and (word.stem in _implicit() or positive_of(word.form)))
        for word in words
    )


def _stems_near(passage: Passage, at: int) -> set[str]:
    return {word.stem for word in passage.words[max(at - 20, 0) : at + 20]}


def _surroundings(passage: Passage, at: int, other: Passage) -> tuple[Word, ...]:
    """The other text's words for this place; none if it was dropped or cannot be narrowed down."""
    stretch = counterpart(passage, at, other)
    if not 2 < len(stretch) <= _LONGEST_STRETCH:
        return ()
    inside = other.words[stretch.start : stretch.stop]
    return (*other.before(stretch[0], _COMPANY_WORDS), *inside, *other.after(stretch[-1], _COMPANY_WORDS))


@cache
def _implicit() -> frozenset[str]:
    return frozenset(map(stem, _IMPLICIT))
