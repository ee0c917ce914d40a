"""A statement that the rewrite denies and the source affirms, or the reverse."""

import re

from ..outcomes import Fault, Reason
from ..sentences import word_set
from .alignment import counterpart
from .antonyms import are_opposite, positive_of
from .passage import Passage, Word, positions, stem

NEGATIONS = word_set("not no never none nobody nothing nowhere neither nor without")
# Words that a plain "not" often rewords: "fails to" and "does not", "rare" and "not common".
_IMPLICIT = frozenset(
    stem(word)
    for word in word_set(
        """lack fail refuse deny reject avoid prevent stop cease ban forbid prohibit absent absence rare rarely
        seldom hardly barely scarcely scarce few little less least only unless until except instead rather
        against despite doubt ignore neglect miss lose free shortage limit restrict exclude difficult hard
        struggle too poor wrong false mystery secret hidden alone empty remain decline oppose
        forget quit abandon resistant different loss reluctant extinct"""
    )
)
_IDIOM = re.compile(
    r"not (?:only|just|simply|merely)\b|no (?:matter|doubt|other|one else|\.)|(?:nobody|nothing) else"
)
_LONGEST_STRETCH = 60
_SCOPE_WORDS = 5
_SAME_COMPANY = 4
_MOST_USES_COMPARED = 8


def find_negation_change(source: Passage, rewrite: Passage) -> Fault | None:
    for verb, denying, other in (("lost", source, rewrite), ("added", rewrite, source)):
        for at in denials(denying):
            target = _denied_word(denying, at)
            if target is None or _is_question(denying, at) or _is_doubled(denying, at, target):
                continue
            if _is_affirmed(denying, target, other) or (
                denying is source and _has_no_echo(source, target, other)
            ):
                return Fault(Reason.NEGATION_CHANGED, f"{verb} {denying.written(max(at - 1, 0), target)}")
    return None


def denials(passage: Passage) -> list[int]:
    return [
        at
        for at, form in enumerate(passage.forms)
        if form in NEGATIONS
        and not passage.words[at].token.is_name
        and not _IDIOM.match(" ".join(passage.forms[at : at + 3]))
        and (passage.form(at - 1), form) != ("or", "not")
    ]


def _is_doubled(passage: Passage, at: int, target: int) -> bool:
    """Two negatives may be reworded as none: "not unusual", "impossible without"."""
    near = (*passage.before(at, 1), *passage.after(at, target - at + 1))
    return any(word.form in ("less", "without") or positive_of(word.form) for word in near)


def _is_question(passage: Passage, at: int) -> bool:
    return passage.sentences[passage.words[at].sentence].text.endswith("?")


def _is_negative(word: Word) -> bool:
    return (
        word.form in NEGATIONS or word.form == "non" or word.stem in _IMPLICIT or bool(positive_of(word.form))
    )


def _denied_word(passage: Passage, at: int) -> int | None:
    for distance, word in enumerate(passage.after(at, _SCOPE_WORDS), 1):
        if word.clause != passage.words[at].clause or not word.form[:1].isalnum():
            break
        if word.is_content or word.token.upos == "VERB":
            return at + distance
    return None


def _is_affirmed(denying: Passage, target: int, other: Passage) -> bool:
    """Whether the other text has the denied word in the same company, with nothing negative about it."""
    denied = denying.words[target].stem
    company = denying.neighbours(target, 8)
    uses = positions(other).get(denied, [])
    if not uses or len(uses) > _MOST_USES_COMPARED or any(_is_in_doubt(other, at) for at in uses):
        return False
    fit = max(len(company & other.neighbours(at, 8)) for at in uses)
    # The denying text may also affirm the word elsewhere, and that use may be the one that corresponds.
    for own in positions(denying)[denied][:_MOST_USES_COMPARED]:
        if own != target and not _is_in_doubt(denying, own):
            rival = denying.neighbours(own, 8)
            if len(uses) == 1 and len(rival & other.neighbours(uses[0], 8)) >= fit:
                return False
    if fit >= _SAME_COMPANY:
        return True
    return fit >= min(1, len(company) // 2) and not any(
        map(_is_negative, _surroundings(denying, target, other))
    )


def _is_in_doubt(passage: Passage, at: int) -> bool:
    clause = passage.words[at].clause
    near = (*passage.before(at, 10), *(word for word in passage.after(at, 5) if word.clause == clause))
    own = passage.words[at]
    return (
        _is_question(passage, at)
        or bool(positive_of(own.form))
        or any(_is_negative(word) for word in near if word.clause >= clause or word.form in NEGATIONS)
    )


def _surroundings(passage: Passage, at: int, other: Passage) -> tuple[Word, ...]:
    """The other text's words for this place; none if it was dropped or cannot be narrowed down."""
    stretch = counterpart(passage, at, other)
    if not 2 < len(stretch) <= _LONGEST_STRETCH:
        return ()
    return (
        *other.before(stretch[0], 8),
        *other.words[stretch.start : stretch.stop],
        *other.after(stretch[-1], 8),
    )


def _has_no_echo(source: Passage, target: int, rewrite: Passage) -> bool:
    """Whether the denied word was reworded with nothing negative or opposite in its place."""
    denied = source.words[target]
    around = _surroundings(source, target, rewrite)
    if denied.stem in rewrite.stems or _is_negative(denied) or not around:
        return False
    scope = [word for word in (denied, *source.after(target, 3)) if word.is_content]
    return not any(
        _is_negative(word) or any(are_opposite(word.form, s.form) for s in scope) for word in around
    )
