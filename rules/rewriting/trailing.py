"""Splitting off a phrase that closes its sentence, where a fixed opening makes a sentence of it."""

from collections.abc import Sequence

from ..lexicon import fold
from ..sentences import word_set
from ..tokens import Sentence, Token
from .clauses import BREAKS, FINITE, count_words, has_scope, is_negated
from .edits import Edit, apply
from .enclosures import enclosures
from .surface_clauses import has_main_verb, starts_clause

_OPENINGS = {
    "because of": "This {is} because of",
    "due to": "This {is} because of",
    "owing to": "This {is} because of",
    "as a result of": "This {is} because of",
    "thanks to": "This {is} thanks to",
    "in order to": "The aim {is} to",
    "in an effort to": "The aim {is} to",
    "in an attempt to": "The aim {is} to",
    "in a bid to": "The aim {is} to",
    "after": "This {is} after",
    "when": "This happened when",
}
# With no comma before it, one of these may limit what the sentence claims.
_OPENINGS_AFTER_COMMA = {
    "when": "This {is} when",
    "before": "This {is} before",
    "despite": "This {is} despite",
    "so that": "This {is} so that",
    "especially": "This {is} especially true",
    "particularly": "This {is} especially true",
    "such as": "Examples are",
    "including": "This {includes}",
    "meaning that": "This {means} that",
    "according to": "This is according to",
}
_TENSES = {
    False: {"is": "is", "includes": "includes", "means": "means"},
    True: {"is": "was", "includes": "included", "means": "meant"},
}
_INNER = word_set("that which who whom whose what where why how and but or while because although though")
_HABITS = word_set("often always usually sometimes use would every each")
_LENGTHS = word_set("second minute hour day night week month year decade century time moment")
_LEAST_BEFORE, _LEAST_AFTER = 5, 2


def split_trailing(sentence: Sentence) -> str:
    """ "It closed because of the snow" becomes "It closed. This was because of the snow"."""
    tokens, words = sentence.tokens, [fold(token.text) for token in sentence.tokens]
    if words[-1] != ".":
        return sentence.text
    for at in range(_LEAST_BEFORE, len(tokens) - _LEAST_AFTER):
        set_off = words[at - 1] == ","
        for link, opening in (_OPENINGS | _OPENINGS_AFTER_COMMA if set_off else _OPENINGS).items():
            end = at + len(link.split())
            main, rest = tokens[: at - set_off], tokens[end:-1]
            if (
                words[at:end] == link.split()
                and _stands_alone(main, link, set_off)
                and _follows(link, rest)
                and not any(start < tokens[at].start < stop for start, stop in enclosures(sentence))
            ):
                is_past = next(token.xpos for token in main if token.xpos in FINITE) == "VBD"
                joint = ". " + opening.format(**_TENSES[is_past])
                return apply(sentence, [Edit(main[-1].end, tokens[end - 1].end, joint)])
    return sentence.text


def _stands_alone(main: Sequence[Token], link: str, set_off: bool) -> bool:
    """One plain statement, so that "this" can mean nothing else."""
    words = [fold(token.text) for token in main]
    start = words.index(",") + 1 if "," in words and main[0].upos in ("ADP", "ADV") else 0
    if count_words(main) < _LEAST_BEFORE or not has_main_verb(main[start:]) or has_scope(main):
        return False
    if not main[-1].text[-1].isalnum() or not BREAKS.isdisjoint(words[start:]):
        return False
    if link in ("according to", "such as", "including"):
        return not is_negated(main)
    verbs = [token for token in main if token.xpos in FINITE]
    is_hedged = is_negated(main) or verbs[0].xpos == "MD"
    if link in ("after", "when") and not _is_one_event(main, verbs[0]):
        return False
    is_whole = set_off or main[-1].upos in ("NOUN", "PROPN", "NUM", "VERB")
    has_one_verb = len(verbs) == 1 and _INNER.isdisjoint(words[1:]) and (set_off or "to" not in words)
    return is_whole and has_one_verb and not is_hedged


def _is_one_event(main: Sequence[Token], verb: Token) -> bool:
    """Of a habit or a state, "when" says when it holds. In "a day after", the length belongs to the link."""
    is_habit = not _HABITS.isdisjoint(token.lemma for token in main)
    return verb.xpos == "VBD" and verb.upos != "AUX" and not is_habit and main[-1].lemma not in _LENGTHS


def _follows(link: str, rest: Sequence[Token]) -> bool:
    """Whether all of `rest` belongs to the link. After another break the sentence may go on."""
    words = [fold(token.text) for token in rest]
    if len(rest) < _LEAST_AFTER:
        return False
    is_list = link in ("such as", "including")
    if not (BREAKS - {","} if is_list else BREAKS).isdisjoint(words):
        return False
    if link in ("after", "when", "before", "so that", "meaning that"):
        return starts_clause(rest) and {"and", "but"}.isdisjoint(words)
    if any(token.xpos in FINITE for token in rest) or "but" in words:
        return False
    if is_list:
        last_item = words[len(words) - words[::-1].index(",") :] if "," in words else words
        is_whole = "and" in last_item or (link == "including" and "," not in words)
        return is_whole and rest[0].upos not in ("ADP", "PART", "SCONJ")
    return link not in ("especially", "particularly") or rest[0].upos == "ADP"
