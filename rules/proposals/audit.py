"""Taking from a small model's rewrite only the joints where it split the sentence, if they add no fact.

Small models also drop clauses, answer questions and pick wrong synonyms, in ways that entailment models pass.
Every change but a joint is therefore left out.
"""

from collections.abc import Sequence
from itertools import pairwise

from ..analyser import analyse
from ..lexicon import fold, lemmas
from ..rewriting.edits import Edit, apply
from ..rewriting.surface_clauses import starts_clause
from ..sentences import word_set
from ..tokens import Sentence, Token
from .changes import Change, changes, content_beyond, words_of
from .stops import stops

# A joint may swap words within one of these groups, but neither bring a group in nor take it out.
_LOGIC = [
    word_set(group)
    for group in (
        "may might could can perhaps maybe possibly potentially able",
        "probably likely",
        "will 'll would 'd",
        "must should ought need needs needed required require requires",
        "if unless",
        "because since due as",
        "but although though however yet while whereas despite unlike",
        "or either",
        "all every each always whole entire everyone everything",
        "only just merely solely",
        "some several few",
        "most majority",
        "more better",
        "less fewer",
        "before until",
        "after when once",
        "about around approximately roughly nearly almost",
        "up over under",
        "instead rather",
        "where there",
    )
]
_SPEAKERS = [word_set(forms) for forms in ("i me my", "we us our", "you your")]
_GENDERS = [
    (word_set("he him his"), word_set("mr man boy son father brother king husband himself")),
    (word_set("she her"), word_set("mrs ms woman girl daughter mother sister queen wife herself")),
]
_OBJECTS = word_set("it them this these that")
_ENDS = word_set(". !")
_DENIALS = word_set("not n't no never none nobody nothing nowhere neither nor without")
_SUBJECTS = word_set("the this these he she it they we i")
_OPENERS = word_set("and but so then also")
_NOT_OPENERS = word_set("which who whom whose because although though whereas including")
_FRONTED = word_set("while if when")
_RESULTS = word_set("fuelling fueling causing prompting triggering resulting")
_LONGEST_JOINT = 8


def take_splits(source: str, rewrite: str, context: str) -> str:
    """`source` is one sentence of the paragraph `context`. It comes back as it is if no split is safe."""
    old, new, around = _tokens(source), _tokens(rewrite), _tokens(context)
    edits: list[Edit] = []
    for change in changes(old, new):
        # A change of the closing mark, or past it, is where a model stops short or runs on.
        is_inside = change.at + len(change.old) < len(old) and change.new_at + len(change.new) < len(new)
        is_wanted = _is_split(change, old, new) or (edits and _follows_from_split(change))
        if is_inside and is_wanted and _keeps_logic(change) and _keeps_persons(change, old, around):
            edits.append(_with_neighbours(change, old, rewrite, new))
    text = apply(Sentence(source, 0, len(source), tuple(old)), edits)
    # A part may have had its verb from a change that was not taken.
    return text if all(_is_sentence(part.tokens) for part in analyse(text)[1:]) else source


def _tokens(text: str) -> list[Token]:
    return [token for sentence in analyse(text) for token in sentence.tokens]


def _keeps_logic(change: Change) -> bool:
    old, new = set(words_of(change.old)), set(words_of(change.new))
    if (old & _DENIALS) - new or any(token.upos == "NUM" for token in (*change.lost, *change.gained)):
        return False
    return all(group.isdisjoint(old) == group.isdisjoint(new) for group in _LOGIC)


def _keeps_persons(change: Change, source: Sequence[Token], context: Sequence[Token]) -> bool:
    old, new = set(words_of(change.old)), set(words_of(change.new))
    here, around = set(words_of(source)), set(words_of(context))
    speakers = all(
        (forms & here or not forms & new) and (forms & new or not forms & old) for forms in _SPEAKERS
    )
    return speakers and all(around & (forms | nouns) or not forms & new for forms, nouns in _GENDERS)


def _is_split(change: Change, source: Sequence[Token], rewrite: Sequence[Token]) -> bool:
    if not change.new or change.new[0].text not in _ENDS or change.at not in stops(source):
        return False
    joint, rest = words_of(change.new[1:]), rewrite[change.new_at + 1 :]
    if len(joint) > _LONGEST_JOINT or not _ENDS.isdisjoint(joint):
        return False
    if len(_DENIALS.intersection(joint)) != len(_DENIALS.intersection(words_of(change.old))):
        return False
    if _leaves_participle(change, source) or _changes_subject(change, source):
        return False
    # The joint may repeat what went before, such as the subject, and may add nothing else.
    added = {token.lemma for token in content_beyond(change.gained, source[: change.at])}
    is_result = len(change.lost) == 1 and change.lost[0].text in _RESULTS and added in ({"lead"}, {"cause"})
    return _is_sentence(rest) and (is_result or not (added or change.lost))


def _leaves_participle(change: Change, source: Sequence[Token]) -> bool:
    """In "..., giving A and putting B", a joint that writes "This gave" strands "putting"."""
    rest = words_of(source[change.at :])
    after_and = rest[rest.index("and") + 1 :][:2] if "and" in rest[2:] else []
    return any(word.endswith("ing") for word in rest[:3]) and any(word.endswith("ing") for word in after_and)


def _changes_subject(change: Change, source: Sequence[Token]) -> bool:
    """In "The town is small and has a port", the port is the town's, and no "this" can have it."""
    rest, joint = [word for word in words_of(source[change.at :]) if word.isalpha()], words_of(change.new)
    # Nor does "he" do the kicking in "He saw a horse, kicking its legs".
    if rest[0].endswith("ing") and {"he", "she"} & set(joint) and {"its", "their"} & set(rest):
        return True
    is_own = "this" in words_of(change.old) or fold(source[0].text) == "this"
    return rest[0] in ("and", "but") and "this" in joint and not is_own


def _is_sentence(tokens: Sequence[Token]) -> bool:
    words = words_of(tokens)
    first = next((at for at, word in enumerate(words) if word not in _OPENERS), 0)
    after_phrase = words.index(",") + 1 if "," in words[:20] else first
    if (
        len(words) < first + 3
        or words[first] in _NOT_OPENERS
        or words[first + 1 : first + 3] == ["of", "which"]
    ):
        return False
    if words[first] in _FRONTED:
        return "," in words
    if words[first] in _SUBJECTS or tokens[first].is_name:
        return _has_verb(tokens[first : first + _LONGEST_JOINT])
    return starts_clause(tokens[first:]) or starts_clause(tokens[after_phrase:])


def _has_verb(tokens: Sequence[Token]) -> bool:
    """After a subject, a word that can be a verb is one, whatever the light tagger made of it."""
    for before, token in pairwise(tokens):
        word = fold(token.text)
        if word in _NOT_OPENERS or token.xpos == "TO":
            return False
        is_free = before.upos not in ("ADP", "ADJ") and before.lemma not in ("the", "a")
        if is_free and (token.upos == "AUX" or "VERB" in lemmas(word)):
            return not word.endswith("ing")
    return False


def _follows_from_split(change: Change) -> bool:
    """A relative clause that stands alone needs a pronoun: "none of them", "the city uses it to"."""
    old, new = words_of(change.old), words_of(change.new)
    return old in ([], ["which"], ["whom"]) and len(new) == 1 and new[0] in _OBJECTS


def _with_neighbours(change: Change, old: Sequence[Token], rewrite: str, new: Sequence[Token]) -> Edit:
    """The change with the spaces around it, and the next word's first letter, whose case may differ."""
    before, after = change.at - 1, change.at + len(change.old)
    new_before, new_after = change.new_at - 1, change.new_at + len(change.new)
    return Edit(
        old[before].end, old[after].start + 1, rewrite[new[new_before].end : new[new_after].start + 1]
    )
