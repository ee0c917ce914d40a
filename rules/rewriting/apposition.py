"""Splitting off what is said in passing of the name that opens a sentence."""

from itertools import takewhile

from ..lexicon import fold, inflections, lemmas
from ..tokens import Sentence
from .clauses import FINITE, has_scope
from .edits import Edit, apply, written
from .enclosures import enclosures

_LONGEST_NAME, _LEAST_WORDS = 4, 3


def split_apposition(sentence: Sentence) -> str:
    """ "Ann Lee, a nurse from Hull, spoke" becomes "Ann Lee was a nurse from Hull. Ann Lee spoke"."""
    tokens, words = sentence.tokens, [fold(token.text) for token in sentence.tokens]
    size = len(list(takewhile(lambda token: token.is_name, tokens)))
    opens = words[size : size + 1] == [","] and words[size + 1 : size + 2] in (["a"], ["an"], ["the"])
    if not (0 < size <= _LONGEST_NAME and opens and "," in words[size + 1 : -2] and words[-1] == "."):
        return sentence.text
    closing = words.index(",", size + 1)
    aside, verb = tokens[size + 1 : closing], tokens[closing + 1]
    # The tagger has no context after a comma, but a sentence of this shape has nowhere else for its verb.
    tags = inflections(words[closing + 1], lemmas(words[closing + 1]).get("VERB", ""), "VERB")
    is_verb = verb.xpos in FINITE or "VBZ" in tags or ("VBD" in tags and words[closing + 2] != "by")
    # Either may show that the aside holds at another time than the verb.
    is_timed = any(token.xpos in FINITE for token in aside) or any(token.lemma == "die" for token in tokens)
    is_enclosed = any(start < tokens[closing].start < end for start, end in enclosures(sentence))
    # A further comma may close the aside in this one's place.
    is_open = "," in words[closing + 1 :] and "VBN" in tags
    if len(aside) < _LEAST_WORDS or not is_verb or is_timed or is_enclosed or is_open:
        return sentence.text
    if not aside[-1].text[-1].isalnum() or verb.is_name or has_scope(tokens[-4:]):
        return sentence.text
    name, be = written(sentence, sentence.start, tokens[size - 1].end), "was" if "VBD" in tags else "is"
    edits = [
        Edit(tokens[size - 1].end, tokens[size].end, f" {be}"),
        Edit(aside[-1].end, tokens[closing].end, f". {name}"),
    ]
    return apply(sentence, edits)
