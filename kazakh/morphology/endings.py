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
    names: tuple[str, ...] = ()
    """Of the suffixes, as the grammar has them."""

    @property
    def last(self) -> str:
        return self.names[-1] if self.names else END


class _Chain(NamedTuple):
    first: str
    contexts: int
    probability: float
    """Given its first suffix."""
    suffixes: tuple[str, ...]
    names: tuple[str, ...]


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
_NO_SUFFIX = _Chain(END, ANY, 1, (), ())
_LONGEST_FORM = max(map(len, _FORMS))
_BY_LETTER = {
    one.written: [each for each in _ALTERNATIONS if each.written == one.written] for one in _ALTERNATIONS
}
_GLIDES = contexts_after("и")


class Ending(dict[str, "Ending | None"]):
    """The state after some last letters. It maps the letter before them to the next state, if any."""

    __slots__ = ("before", "letters", "plain", "readings")

    def __init__(self, letters: str, unfinished: frozenset[str]) -> None:
        """`unfinished` holds what may still be missing from the start of a suffix that is partly read."""
        self.letters = letters
        self.readings = _readings(letters)
        self.plain = tuple(reading[:5] for reading in self.readings)  # Python unpacks these faster
        chains = _chains(letters) if letters else [_NO_SUFFIX]
        self.before = _by_last_letter(unfinished, *((chain.first, chain.contexts) for chain in chains))

    def __missing__(self, letter: str) -> "Ending | None":
        unfinished = self.before.get(letter)
        alive = unfinished is not None or (letter in _BY_LETTER and _readings(letter + self.letters))
        state = self[letter] = Ending(letter + self.letters, unfinished or frozenset()) if alive else None
        return state


@lru_cache(None)
def _by_last_letter(unfinished: frozenset[str], *following: tuple[str, int]) -> dict[str, frozenset[str]]:
    """What may be written before some suffixes, or is unfinished: the rest of it, by its last letter."""
    rests = defaultdict(set)
    for form in unfinished.union(*(_forms_before(*suffix) for suffix in following)) - {""}:
        rests[form[-1]].add(form[:-1])
    return {letter: frozenset(each) for letter, each in rests.items()}


@lru_cache(None)
def _forms_before(suffix: str, contexts: int) -> frozenset[str]:
    return frozenset(
        form
        for form, uses in _FORMS.items()
        if any(FOLLOWS[name].get(suffix) and leaves & contexts for name, leaves in uses)
    )


def _readings(letters: str) -> tuple[Reading, ...]:
    if not letters:
        return tuple(Reading("", kind == VERB, ANY, FOLLOWS[kind][END], ()) for kind in (NOUN, VERB))
    best: dict[tuple[str, bool, int], Reading] = {}
    for change, allowed in _alternations_at(letters[:3]):
        for chain in _chains(change.suffix_start + letters[len(change.written) :]):
            for kind in change.kinds:
                probability = FOLLOWS[kind].get(chain.first, 0) * chain.probability * change.odds
                key = (change.stem_end, kind == VERB, chain.contexts & allowed)
                if key[2] and probability > (best[key].probability if key in best else 0):
                    best[key] = Reading(*key, probability, chain.suffixes, chain.names)
    return tuple(best.values())


@lru_cache(None)
def _alternations_at(start: str) -> list[tuple[_Alternation, int]]:
    return [
        (change, _allowed(change))
        for change in _BY_LETTER[""] + _BY_LETTER.get(start[0], [])
        if start.startswith(change.before or "", len(change.written))
    ]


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
        if form not in _FORMS or (rest and not _chains(rest)):
            continue
        for (name, leaves), needs in _FORMS[form].items():
            follows = FOLLOWS[name]
            ways = [
                (follows.get(chain.first, 0) * chain.probability, chain.suffixes, chain.names)
                for chain in (_chains(rest) if rest else [_NO_SUFFIX])
                if chain.contexts & leaves
            ]
            probability, suffixes, names = max(ways, default=(0, (), ()))
            if probability:
                chains.append(_Chain(name, needs, probability, (form, *suffixes), (name, *names)))
    return tuple(chains)


WORD_END = Ending("", frozenset())
