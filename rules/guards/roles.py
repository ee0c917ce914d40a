"""Two names or numbers that have changed places, judged by the words around each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..sentences import word_set
from .passage import Passage, Word

Setting = dict[tuple[str, str], float]
"""The weight of each clue to a mention's role: a relation and a stem."""

_WINDOW = 7
_COMPARED_WITH = 12
# How much better the two must fit together after a swap, in adjacent words. Set on the trial split.
_LEAST_GAIN = 1.2
_JOINERS = word_set(", and or the")
# "Ann said" and "said Ann" agree, and so do "Ann met Bo" and "Bo met Ann".
_EITHER_WAY_VERBS = word_set("say add explain ask write meet marry play join fight border")


@dataclass(frozen=True, slots=True)
class Mention:
    key: str
    first: int
    last: int


def find_swap(source: Passage, stated: Sequence[Mention], rewrite: Passage, given: Sequence[Mention]) -> str:
    """Says which two mentions each fit the other's place better than their own; empty if none do."""
    shared = {mention.key for mention in stated} & {mention.key for mention in given}
    if len(shared) < 2:
        return ""
    before: dict[str, Setting] = defaultdict(dict)
    for mention, setting in zip(stated, _settings(source, stated), strict=True):
        known = before[mention.key]
        known.update({clue: max(weight, known.get(clue, 0)) for clue, weight in setting.items()})
    now = [pair for pair in zip(given, _settings(rewrite, given), strict=True) if pair[0].key in shared]
    own = [_fit(setting, before[mention.key]) for mention, setting in now]
    for at, (one, setting) in enumerate(now):
        for other_at in range(at + 1, min(at + 1 + _COMPARED_WITH, len(now))):
            other, other_setting = now[other_at]
            gains = (
                _fit(setting, before[other.key]) - own[at],
                _fit(other_setting, before[one.key]) - own[other_at],
            )
            if min(gains) >= 0 and sum(gains) >= _LEAST_GAIN:
                return "swapped " + " and ".join(rewrite.written(m.first, m.last) for m in (one, other))
    return ""


def _fit(setting: Setting, original: Setting) -> float:
    return sum(min(weight, original[clue]) for clue, weight in setting.items() if clue in original)


def _settings(passage: Passage, mentions: Sequence[Mention]) -> list[Setting]:
    """The members of a list share one setting, since their order means nothing."""
    lists: list[list[Mention]] = []
    for mention in mentions:
        between = passage.forms[lists[-1][-1].last + 1 : mention.first] if lists else ()
        if between and _JOINERS.issuperset(between):
            lists[-1].append(mention)
        else:
            lists.append([mention])
    taken = {at for mention in mentions for at in range(mention.first, mention.last + 1)}
    settings = []
    for members in lists:
        settings += [_setting(passage, members[0].first, members[-1].last, taken)] * len(members)
    return settings


def _setting(passage: Passage, first: int, last: int, taken: set[int]) -> Setting:
    setting: Setting = {}
    for step, edge, words in (
        (-1, first, passage.before(first, _WINDOW)),
        (1, last, passage.after(last, _WINDOW)),
    ):
        weight = 1.0
        seen_verb = False
        for distance, word in enumerate(words, 1):
            at = edge + step * distance
            if at in taken:
                weight /= 2
            elif word.is_content:
                setting.setdefault(("near", word.stem), weight)
                if word.token.upos == "VERB" and not seen_verb and word.token.lemma not in _EITHER_WAY_VERBS:
                    acts = (step == 1) != _is_passive(passage, at)
                    setting["does" if acts else "undergoes", word.stem] = weight
                    seen_verb = True
                weight *= 0.7
            elif distance == 1 or (distance == 2 and words[0].form == "the"):
                setting["after" if step == -1 else "before", word.form] = _function_weight(word, step)
    return setting


def _function_weight(word: Word, step: int) -> float:
    if word.form in ("from", "to", "than") and step == -1:
        return 1.0
    return 0.5 if word.token.upos in ("ADP", "AUX", "PART") else 0.25


def _is_passive(passage: Passage, at: int) -> bool:
    if passage.words[at].token.xpos not in ("VBN", "VBD"):
        return False
    return passage.form(at + 1) == "by" or any(word.token.lemma == "be" for word in passage.before(at, 2))
