"""The grammar as an automaton that reads a word from its last letter. States are built when first met."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from .grammar import END, FOLLOWS, NOUN, SUFFIXES, VERB
from .sounds import ANY, BACK, FRONT, contexts_after, fronted, sound_class


class Reading(NamedTuple):
    """One way to take the end of a word. The stem is the rest of the word with `restored` added."""

    restored: str
    verb: bool
    contexts: int
    probability: float
    suffixes: tuple[str, ...]
    last: str = END
    """The name of the last suffix."""


class _Chain(NamedTuple):
    first: str
    contexts: int
    probability: float
    """Given its first suffix."""
    suffixes: tuple[str, ...]
    last: str


class _Alternation(NamedTuple):
    """The stem's end and the suffix's start, as they are written where they meet."""

    written: str
    stem_end: str
    suffix_start: str
    before: tuple[str, ...] = ()
    """The letters that must come next, if any."""
    kinds: tuple[str, ...] = (NOUN, VERB)
    odds: float = 1.0


_VOWEL, _HIGH_VOWEL = tuple("аеыіу"), tuple("ыі")
_ALTERNATIONS = (
    _Alternation("", "", ""),
    # кітап: кітабы
    *(_Alternation(voiced, plain, "", _VOWEL) for voiced, plain in ("бп", "ғқ", "гк")),
    # тап: тауып
    _Alternation("у", "п", "", ("ып", "іп"), (VERB,)),
    # қой: қояды, қою; жи: жияды
    *(_Alternation(one, end, two, kinds=(VERB,)) for one, two in ("яа", "юу") for end in ("й", "")),
    # баста: бастау keeps its vowel, but оқы: оқиды, оқу
    *(_Alternation(one, end, two, kinds=(VERB,)) for one, two in ("ий", "уу") for end in "ыі"),
    # халық: халқы
    *(_Alternation(last, lost + last, "", _HIGH_VOWEL, (NOUN,), 0.1) for last in "нзқкл" for lost in "ыі"),
    # қорық: қорқып
    *(_Alternation(last, lost + last, "", _VOWEL, (VERB,), 0.1) for lost, last in ("ық", "ік")),
    # рөль: рөлі
    *(_Alternation(last, last + "ь", "", ("і",), (NOUN,), 0.3) for last in "лр"),
)


def _index_forms() -> dict[str, dict[tuple[str, int], int]]:
    """For each written form: the suffixes it may be, the context that it leaves, and those it needs."""
    index: defaultdict[str, defaultdict[tuple[str, int], int]] = defaultdict(lambda: defaultdict(int))
    for name, forms in SUFFIXES.items():
        for number, back in enumerate(forms):
            for harmony, form in ((BACK, back), (FRONT, fronted(back))) if back else ():
                index[form][name, harmony << sound_class(form[-1])] |= harmony << number
    return {form: dict(uses) for form, uses in index.items()}


_FORMS = _index_forms()
_FORM_ENDS = {form[start:] for form in _FORMS for start in range(len(form))}
_LONGEST_FORM = max(map(len, _FORMS))
_GLIDES = contexts_after("и")


class Ending(dict[str, "Ending | None"]):
    """The state after some last letters. It maps the letter before them to the next state, if any."""

    __slots__ = ("letters", "readings")

    def __init__(self, letters: str) -> None:
        self.letters = letters
        self.readings = _readings(letters)

    def __missing__(self, letter: str) -> "Ending | None":
        longer = Ending(letter + self.letters)
        state = self[letter] = longer if longer.readings or _may_grow(longer.letters) else None
        return state


def _may_grow(letters: str) -> bool:
    return any(
        letters[:cut] in _FORM_ENDS and (cut == len(letters) or _chains(letters[cut:]))
        for cut in range(1, min(len(letters), _LONGEST_FORM) + 1)
    )


def _readings(letters: str) -> tuple[Reading, ...]:
    if not letters:
        return tuple(Reading("", kind == VERB, ANY, FOLLOWS[kind][END], ()) for kind in (NOUN, VERB))
    best: dict[tuple[str, bool, int], Reading] = {}
    for change in _ALTERNATIONS:
        rest = letters.removeprefix(change.written)
        if letters.startswith(change.written) and rest.startswith(change.before or ""):
            for chain in _chains(change.suffix_start + rest):
                for kind in change.kinds:
                    probability = FOLLOWS[kind].get(chain.first, 0) * chain.probability * change.odds
                    key = (change.stem_end, kind == VERB, chain.contexts & _allowed(change))
                    if key[2] and probability > (best[key].probability if key in best else 0):
                        best[key] = Reading(*key, probability, chain.suffixes, chain.last)
    return tuple(sorted(best.values(), key=lambda reading: -reading.probability))


def _allowed(change: _Alternation) -> int:
    if change.stem_end[:1] in _HIGH_VOWEL:
        return contexts_after(change.stem_end)
    return _GLIDES if change.written and not change.stem_end else ANY


@lru_cache(2**18)
def _chains(letters: str) -> tuple[_Chain, ...]:
    """Every run of suffixes that spells `letters`."""
    chains = []
    for cut in range(1, min(len(letters), _LONGEST_FORM) + 1):
        form, rest = letters[:cut], letters[cut:]
        for (name, leaves), needs in _FORMS.get(form, {}).items():
            follows = FOLLOWS[name]
            ways = [
                (follows.get(chain.first, 0) * chain.probability, chain.suffixes, chain.last)
                for chain in (_chains(rest) if rest else [_Chain(END, ANY, 1, (), name)])
                if chain.contexts & leaves
            ]
            probability, suffixes, last = max(ways, default=(0, (), END))
            if probability:
                chains.append(_Chain(name, needs, probability, (form, *suffixes), last))
    return tuple(chains)


WORD_END = Ending("")
