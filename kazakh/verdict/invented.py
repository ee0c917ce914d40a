"""Words that a model made up: a stem that nothing attests, or an ending that cannot follow its stem."""

from collections.abc import Callable, Sequence

from ..mining.complexity import Lexicon
from ..morphology.analysis import readings
from ..morphology.closed import FIXED
from ..morphology.grammar import DERIVATIONS, NOUN, VERB
from ..morphology.numerals import is_numeral
from ..morphology.sounds import BACK, FRONT, contexts_after, fronted
from ..text import is_word
from .tokens import COMMON, NAMES, Token

# In word types. A stem that the user lists has just over this, and so has the likely stem of a single word.
_ATTESTED = 0.25
_MOST_DERIVATIONS = 2
_DERIVED = [
    (form, old == VERB, new != NOUN, harmony << number)
    for (old, new), suffixes in DERIVATIONS.items()
    for forms in suffixes
    for number, back in enumerate(forms)
    if back
    for harmony, form in ((BACK, back), (FRONT, fronted(back)))
]

_Attested = Callable[[str, bool], bool]


def made_up_words(source: Sequence[Token], output: Sequence[Token], lexicon: Lexicon) -> list[str]:
    """This is the one check that asks the corpus, and a word that it holds is never made up."""
    words = {part for token in source for part in (token.word, *token.word.split("-"))}
    own = {(token.stem, token.reading.verb) for token in source}
    own |= {(stem, False) for token in source if token.written[0].isupper() for stem in token.stems}

    def attested(stem: str, verb: bool) -> bool:
        learned = (lexicon.stems.verbs if verb else lexicon.stems.nouns).get(stem, 0) > _ATTESTED
        return learned or stem in COMMON[verb] or stem in NAMES or (stem, verb) in own

    def is_real(word: str) -> bool:
        if word in words or word in lexicon.scores or word in FIXED or not is_word(word) or is_numeral(word):
            return True
        if any(_is_stem(stem.rstrip("-"), reading.verb, attested) for stem, reading in readings(word)):
            return True
        return "-" in word and all(map(is_real, filter(None, word.split("-"))))

    return [token.written for token in output if not is_real(token.word)]


def _is_stem(stem: str, verb: bool, attested: _Attested, steps: int = _MOST_DERIVATIONS) -> bool:
    if attested(stem, verb):
        return True
    return steps > 0 and any(
        len(base := stem.removesuffix(form)) > 1
        and contexts_after(base[-3:]) & context
        and _is_stem(base, from_verb, attested, steps - 1)
        for form, from_verb, to_verb, context in _DERIVED
        if to_verb == verb and stem.endswith(form)
    )
