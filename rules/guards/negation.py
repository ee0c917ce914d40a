"""A statement that the rewrite denies and the source affirms, or the reverse."""

from collections import defaultdict
from functools import lru_cache

from ..lexicon import CACHED_WORDS, lemmas, zipf
from ..outcomes import Fault, Reason
from ..sentences import word_set
from .passage import CACHED_PASSAGES, Passage, Word, stem

NEGATIONS = word_set("not no never none nobody nothing nowhere neither nor without")
# Words that a plain "not" often rewords: "fails to" and "does not", "rare" and "not common".
_IMPLICIT = frozenset(
    stem(word)
    for word in word_set(
        """lack fail refuse deny reject avoid prevent stop cease ban forbid prohibit absent absence rare rarely
        seldom hardly barely scarcely scarce few little less least only unless until except instead rather
        against despite doubt ignore neglect miss lose free shortage limit restrict exclude difficult hard
        struggle too poor wrong false mystery secret hidden alone empty yet still remain decline oppose
        forget quit abandon resistant different weak bad problem loss reluctant extinct"""
    )
)
_IDIOMS = {("not", "only"), ("not", "just"), ("or", "not"), ("no", "matter"), ("no", "doubt"), ("no", ".")}
_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "mis")
_SCOPE_WORDS = 5
_MOST_USES_COMPARED = 8


def find_negation_change(source: Passage, rewrite: Passage) -> Fault | None:
    for verb, denying, other in (("lost", source, rewrite), ("added", rewrite, source)):
        for at in denials(denying):
            if (target := _denied_word(denying, at)) is not None and _is_affirmed(denying, target, other):
                return Fault(Reason.NEGATION_CHANGED, f"{verb} {denying.written(max(at - 1, 0), target)}")
    return None


def denials(passage: Passage) -> list[int]:
    return [
        at
        for at, form in enumerate(passage.forms)
        if form in NEGATIONS
        and (form, passage.form(at + 1)) not in _IDIOMS
        and (passage.form(at - 1), form) not in _IDIOMS
    ]


@lru_cache(CACHED_WORDS)
def positive_of(form: str) -> str:
    """The "happy" of "unhappy"; empty for a word with no negative affix."""
    if form.endswith("less") and len(form) > 6:
        return form.removesuffix("less")
    for prefix in _NEGATIVE_PREFIXES:
        rest = form.removeprefix(prefix)
        if rest != form and len(rest) > 3 and zipf(rest) > 2.5 and lemmas(rest):
            if prefix[0] != "i" or "VERB" not in lemmas(form):
                return rest
    return ""


def _is_negative(word: Word) -> bool:
    return (
        word.form in NEGATIONS or word.form == "non" or word.stem in _IMPLICIT or bool(positive_of(word.form))
    )


def _denied_word(passage: Passage, at: int) -> int | None:
    for distance, word in enumerate(passage.after(at, _SCOPE_WORDS), 1):
        if word.clause != passage.words[at].clause:
            break
        if word.is_content or word.token.upos == "VERB":
            return at + distance
    return None


def _is_affirmed(denying: Passage, target: int, other: Passage) -> bool:
    """Whether the other text has the denied word in the same company, with nothing negative about it."""
    denied = denying.words[target].stem
    company = denying.neighbours(target, 8)
    uses = _positions(other).get(denied, [])
    if not uses or len(uses) > _MOST_USES_COMPARED or any(_is_in_doubt(other, at) for at in uses):
        return False
    fit = max(len(company & other.neighbours(at, 8)) for at in uses)
    # The denying text may also affirm the word elsewhere, and that use may be the one that corresponds.
    for own in _positions(denying)[denied][:_MOST_USES_COMPARED]:
        if own != target and not _is_in_doubt(denying, own):
            rival = denying.neighbours(own, 8)
            if len(uses) == 1 and len(rival & other.neighbours(uses[0], 8)) >= fit:
                return False
    return fit > 0 or len(company) < 3


def _is_in_doubt(passage: Passage, at: int) -> bool:
    clause = passage.words[at].clause
    near = (*passage.before(at, 10), *(word for word in passage.after(at, 5) if word.clause == clause))
    return any(_is_negative(word) for word in near if word.clause >= clause or word.form in NEGATIONS)


@lru_cache(CACHED_PASSAGES)
def _positions(passage: Passage) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for at, word in enumerate(passage.words):
        positions[word.stem].append(at)
    return dict(positions)
