"""A possibility stated as a fact, a duty as a choice, or the reverse."""

from enum import Enum

from ..outcomes import Fault, Reason
from ..sentences import word_set
from .passage import Passage, positions


class Force(Enum):
    POSSIBLE = "possible"
    ALLOWED = "allowed"
    REQUIRED = "required"
    FORBIDDEN = "forbidden"
    OPTIONAL = "not required"
    PLAIN = "certain"


_HEDGES = word_set("may might possibly perhaps maybe allegedly reportedly")
# Any of these in a sentence may carry the source's doubt.
_SOFTENERS = _HEDGES | word_set(
    """can could would should if probably possible likely sometimes often some many think thinks thought
    believe believes say says said seem seems chance risk hope able allowed ?"""
)
_CHANGES = {
    (Force.POSSIBLE, Force.PLAIN),
    (Force.POSSIBLE, Force.REQUIRED),
    (Force.REQUIRED, Force.POSSIBLE),
    (Force.REQUIRED, Force.ALLOWED),
    (Force.REQUIRED, Force.OPTIONAL),
    (Force.ALLOWED, Force.REQUIRED),
    (Force.FORBIDDEN, Force.OPTIONAL),
    (Force.OPTIONAL, Force.FORBIDDEN),
}
_MODAL_WORDS = _HEDGES | word_set("can must need needs required have has")


def find_force_change(source: Passage, rewrite: Passage) -> Fault | None:
    for at, form in enumerate(source.forms):
        if form not in _MODAL_WORDS:
            continue
        verb = next((at + step for step, word in enumerate(source.after(at, 4), 1) if word.is_content), None)
        if verb is None or source.words[verb].token.upos != "VERB":
            continue
        # Only a verb that each text uses once surely makes the same statement in both.
        key = source.words[verb].stem
        uses = positions(rewrite).get(key, [])
        if len(uses) == 1 == len(positions(source)[key]) and rewrite.words[uses[0]].token.upos == "VERB":
            old, new = _force(source, verb), _force(rewrite, uses[0])
            if old and new and (old, new) in _CHANGES:
                return Fault(Reason.MEANING_CHANGED, f"{source.written(at, verb)} became {new.value}")
    return None


def _force(passage: Passage, verb: int) -> Force | None:
    lead = [word.form for word in passage.before(verb, 4) if word.clause == passage.words[verb].clause]
    denied = "not" in lead or "never" in lead
    if "must" in lead:
        return Force.FORBIDDEN if denied else Force.REQUIRED
    if lead[:1] == ["to"] and not {"have", "has", "need", "needs", "required"}.isdisjoint(lead[1:2]):
        return Force.OPTIONAL if denied else Force.REQUIRED
    if denied:
        return Force.OPTIONAL if "need" in lead else None
    if not _HEDGES.isdisjoint(lead):
        return Force.POSSIBLE
    if "can" in lead:
        return None if "only" in passage.forms[max(verb - 8, 0) : verb + 8] else Force.ALLOWED
    near = (*passage.before(verb, 30), *passage.after(verb, 30))
    is_finite = "will" in lead or passage.words[verb].token.xpos in ("VBZ", "VBP", "VBD")
    return Force.PLAIN if is_finite and _SOFTENERS.isdisjoint(word.form for word in near) else None
