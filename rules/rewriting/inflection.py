"""Putting an easy word into the form and the place of a hard one, where that can be done safely."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..lexicon import fold, lemmas
from ..sentences import word_set
from ..tokens import Token
from .substitutions import Part, Substitution

_EDGE = Token("", "", "", "", 0, 0)
_SUBJECTS = word_set("i you he she it we they who which")
_OBJECTS = word_set("me you him her it us them this")
_PARTICLES = word_set("up down out off away back apart")
_MANNERS = word_set("closely strongly greatly vastly heavily")  # "closely looks like"
_DEGREES = word_set("more most less least")
_NO_PASSIVE = word_set("come go fall rise")
_QUANTIFIERS = word_set("many enough most")
_VOWEL_SOUND = re.compile(r"(?!uni(?![mn])|us[eu]|ut[ei]|eu|on[c]?e\b)[aeiou]|hour|honest|hono|heir", re.I)


@dataclass(frozen=True, slots=True)
class Place:
    """A matched word and its neighbours."""

    head: Token
    before: Token
    governor: Token
    """The nearest earlier token that is not an adverb: the "was" of "was not yet built"."""
    after: Token

    @classmethod
    def of(cls, tokens: Sequence[Token], first: int, entry: Substitution) -> "Place":
        earlier = tokens[max(first - 4, 0) : first][::-1]
        governor = next((token for token in earlier if token.xpos != "RB"), _EDGE)
        end = first + len(entry.hard)
        before, after = tokens[first - 1] if first else _EDGE, tokens[end] if end < len(tokens) else _EDGE
        return cls(tokens[first + entry.head], before, governor, after)

    @property
    def is_certain(self) -> bool:
        """Whether the tag can be trusted: it came with a parse, or the word has one part of speech."""
        return self.head.head is not None or len(lemmas(fold(self.head.text))) < 2

    @property
    def follows_determiner(self) -> bool:
        return self.governor.upos in ("DET", "ADJ") or self.governor.xpos in ("PRP$", "POS")


def article_for(phrase: str) -> str:
    return "an" if _VOWEL_SOUND.match(phrase) else "a"


def fitted(entry: Substitution, place: Place) -> str | None:
    """The easy side as it would be written here. None if it might not be grammatical."""
    match entry.part:
        case Part.NOUN:
            return _noun(entry.easy, place)
        case Part.VERB | Part.ACTIVE_VERB:
            return _verb(entry, place)
        case Part.ADJECTIVE:
            return entry.easy if _suits_adjective(entry.easy, place) else None
        case Part.ADVERB:
            return entry.easy if _suits_adverb(entry.easy, place) else None
        case Part.OPENER:
            return entry.easy if place.before is _EDGE and place.after.text == "," else None
    stands_free = not (place.follows_determiner and entry.hard[0] in ("a", "an", "the"))
    return entry.easy if stands_free and fold(place.before.text) not in ("such", "quite") else None


def _noun(easy: str, place: Place) -> str | None:
    in_compound = "NOUN" in (place.before.upos, place.after.upos) or place.before.is_name
    if place.head.upos != "NOUN" or in_compound or not (place.is_certain or place.follows_determiner):
        return None
    if place.before.upos == "ADJ" and " " in easy:  # "a small big house"
        return None
    if place.head.xpos == "NN":
        return easy
    noun, of, rest = easy.partition(" of ")
    *modifiers, head = noun.split()
    return " ".join([*modifiers, _inflect(head, "NNS")]) + of + rest


def _verb(entry: Substitution, place: Place) -> str | None:
    verb, *rest = entry.easy.split()
    governed = place.governor.xpos in ("TO", "MD") or place.governor.upos == "AUX"
    has_subject = fold(place.governor.text) in _SUBJECTS
    tag = place.head.xpos
    if place.head.upos != "VERB" or not (place.is_certain or governed or has_subject):
        return None
    if tag in ("VBD", "VBN", "VBG") and not _is_verbal(place):
        return None
    if rest and rest[-1] in _PARTICLES and fold(place.after.text) in _OBJECTS:  # "throw away it"
        return None
    if rest and len(entry.hard) == 1 and place.before.text in _MANNERS:
        return None
    if tag in ("VBD", "VBN") and place.head.head is None:
        tag = _past_tag(place, has_subject)
    if (entry.part == Part.ACTIVE_VERB or verb in _NO_PASSIVE) and not _is_active(entry, place, tag):
        return None
    forms = {_inflect(verb, each) for each in ([tag] if tag else ["VBD", "VBN"])}
    if len(forms) > 1 or (verb == "be" and tag not in ("VB", "VBZ", "VBG")):
        return None
    return " ".join([forms.pop(), *rest])


def _is_verbal(place: Place) -> bool:
    """A participle may be an adjective or a noun instead: "a concealed door", "the purchasing of"."""
    if place.follows_determiner or fold(place.before.text) in ("very", "so", "too", "well", *_DEGREES):
        return False
    if place.head.xpos == "VBG":
        return place.after.text != "of" and place.after.upos not in ("NOUN", "PUNCT", "CCONJ", "AUX")
    return place.after.upos != "NOUN" or place.governor.upos in ("AUX", "PRON", "NOUN", "PROPN")


def _past_tag(place: Place, has_subject: bool) -> str:
    """Without a parse, an "-ed" form is a tense or a participle only where its neighbours say so."""
    if place.governor.lemma in ("be", "have"):
        return "VBN"
    takes_object = place.after.upos == "DET" or place.after.xpos == "PRP$" or place.after.text == "that"
    return "VBD" if has_subject or (takes_object and place.governor.upos in ("NOUN", "PROPN")) else ""


def _is_active(entry: Substitution, place: Place, tag: str) -> bool:
    if tag == "VBN":
        return place.governor.lemma == "have" and not entry.easy.startswith("get")
    return bool(tag) or entry.easy.split()[0] in ("happen", "die", "disappear")


def _suits_adjective(easy: str, place: Place) -> bool:
    if place.head.xpos != "JJ" or not (place.is_certain or place.after.upos == "NOUN"):
        return False
    if place.after.text in ("of", "to", "with", "for", "in", "about", "that") and " " not in easy:
        return place.after.text == "for" and place.governor.lemma == "be"
    if easy in _QUANTIFIERS:
        return not place.follows_determiner and place.before.upos != "ADV" and place.after.upos == "NOUN"
    if place.before.text == "the" and place.after.upos not in ("NOUN", "ADJ", "PROPN"):  # "the wealthy"
        return False
    return _takes_degree(easy, place)


def _suits_adverb(easy: str, place: Place) -> bool:
    if easy == "about":
        return place.after.upos in ("NUM", "SYM")
    if easy == "very" and place.after.upos not in ("ADJ", "ADV"):
        return False
    if " " in easy and (place.after.upos in ("ADJ", "VERB") or place.follows_determiner):
        return False
    return _takes_degree(easy, place)


def _takes_degree(easy: str, place: Place) -> bool:
    """Not "more fast", "so very big" or "not only" for "not merely"."""
    before = fold(place.before.text)
    if before in _DEGREES:
        return " " not in easy and (len(easy) > 7 or easy.endswith(("ly", "ful", "ous", "often")))
    graded = place.before.upos == "ADV" or before in ("as", "such", "not", "n't")
    return not (graded and (" " in easy or easy in ("very", "huge", "only", "later", "now")))


def _inflect(lemma: str, tag: str) -> str:
    import lemminflect

    if tag in ("VB", "VBP"):
        return lemma
    if (lemma, tag) == ("person", "NNS"):
        return "people"
    return str((*lemminflect.getInflection(lemma, tag), lemma)[0])
