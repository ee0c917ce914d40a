"""Kazakh inflection as a finite-state model: each suffix's forms, and which suffix may follow which.

Derivation is left in the stem, as a dictionary leaves it.
"""

NOUN, VERB, END = "noun", "verb", ""


def _forms(onsets: str, body: str = "") -> tuple[str | None, ...]:
    """The back-vowel form after a vowel, р й у, л, з ж, a nasal, and a voiceless consonant.

    Two onsets stand for a vowel and any consonant, and one for all six. `-` is empty, and `x` is no form.
    """
    first, *rest = onsets.split()
    six = [first, *(rest if len(rest) > 1 else (rest or [first]) * 5)]
    return tuple(None if onset == "x" else onset.strip("-") + body for onset in six)


_D, _G, _M = "д д д д д т", "ғ ғ ғ ғ ғ қ", "м м м б б п"

SUFFIXES = {
    "plural": _forms("л л д д д т", "ар"),
    "my": _forms("- ы", "м"),
    "your": _forms("- ы", "ң"),
    "your polite": _forms("- ы", "ңыз"),
    "our": _forms("- ы", "мыз"),
    "its": _forms("с -", "ы"),
    "genitive": _forms("н д д д н т", "ың"),
    "dative": _forms(_G, "а"),
    "accusative": _forms("н д д д д т", "ы"),
    "locative": _forms(_D, "а"),
    "ablative": _forms("д д д д н т", "ан"),
    "instrumental": _forms("м м м б м п", "ен"),
    "located": _forms(_D, "ағы"),
    "like": _forms(_D, "ай"),
    "without": _forms("с", "ыз"),
    "belonging": _forms("н д д д д т", "ікі"),
    "dative after my": _forms("а"),
    # The third person's possessive brings an н before most cases.
    "dative after its": _forms("на"),
    "accusative after its": _forms("н"),
    "locative after its": _forms("нда"),
    "ablative after its": _forms("нан"),
    "located after its": _forms("ндағы"),
    "like after its": _forms("ндай"),
    "as after its": _forms("нша"),
    "comparative": _forms("- ы", "рақ"),
    # Persons of a predicate, and the short ones of the past and the conditional.
    "I am": _forms("м м м б м п", "ын"),
    "we are": _forms(_M, "ыз"),
    "you are": _forms("сың"),
    "you all are": _forms("сыңдар"),
    "you are polite": _forms("сыз"),
    "you all are polite": _forms("сыздар"),
    "it is": _forms(_D, "ы"),
    "I": _forms("м"),
    "we": _forms("қ"),
    "you": _forms("ң"),
    "you all": _forms("ңдар"),
    "you polite": _forms("ңыз"),
    "you all polite": _forms("ңыздар"),
    # Voice and negation.
    "passive": _forms("л ыл x ыл ыл ыл"),
    "reflexive": _forms("н x ын x x x"),
    "causative": _forms("т дыр дыр дыр дыр тыр"),
    "causative in ғыз": _forms(_G, "ыз"),
    "negative": _forms(_M, "а"),
    # Participles and the infinitive, which inflect as nouns.
    "perfect": _forms(_G, "ан"),
    "habitual": _forms("й а", "тын"),
    "future": _forms("- а", "р"),
    "negative future": _forms("с"),
    "intention": _forms(_M, "ақ"),
    "firm intention": _forms(_M, "ақшы"),
    "infinitive": _forms("у"),
    "fact": _forms(_G, "андық"),
    "fact before a vowel": _forms(_G, "андығ"),
    "wish": _forms(_G, "ы"),
    # Converbs, tenses and moods.
    "having": _forms("- ы", "п"),
    "present": _forms("й а"),
    "in order to": _forms(_G, "алы"),
    "until": _forms(_G, "анша"),
    "past": _forms(_D, "ы"),
    "conditional": _forms("са"),
    "let me": _forms("й ай", "ын"),
    "let us": _forms("й ай", "ық"),
    "let it": _forms("сын"),
    "do, all": _forms("- ы", "ңдар"),
    "do, polite": _forms("- ы", "ңыз"),
    "do, all polite": _forms("- ы", "ңыздар"),
}

DERIVATIONS = {
    (NOUN, NOUN): (
        *(_forms("л л д д д т", body) for body in ("ық", "ы", "ас", "ау")),
        *(_forms(_G, body) for body in ("ы", "ер")),
        *map(_forms, ("шы", "шыл", "ша", "сыз")),
        _forms(_D, "ай"),
    ),
    (NOUN, VERB): tuple(_forms("л л д д д т", body) for body in ("а", "ан", "ас")),
    (VERB, NOUN): (
        _forms("- ы", "с"),
        _forms("- ы", "м"),
        _forms("ушы"),
        _forms(_M, "аушы"),
        _forms("улы"),
        _forms(_G, "ыш"),
    ),
    (VERB, VERB): (_forms("- ы", "с"), _forms("- ы", "н"), SUFFIXES["causative"], SUFFIXES["passive"]),
}
"""The productive suffixes that make a new stem, by the class of the old stem and of the new."""

Weights = dict[str, float]


def _scaled(weights: Weights, factor: float) -> Weights:
    return {name: weight * factor for name, weight in weights.items()}


# The weights are rough odds, which only break ties between readings.
_PERSON = {"I am": 1, "we are": 1, "you are": 0.4, "you all are": 0.1, "you are polite": 0.3}
_PERSON |= {"you all are polite": 0.1}
_SHORT_PERSON = {"I": 8, "we": 8, "you": 3, "you all": 1, "you polite": 1, "you all polite": 0.3}
_ANY_CASE = {"genitive": 6, "instrumental": 3, "without": 0.3, "belonging": 0.05}
_CASE = _ANY_CASE | {"dative": 7, "accusative": 5, "locative": 4, "ablative": 3, "located": 1, "like": 0.5}
_CASE_AFTER_ITS = _ANY_CASE | {
    "accusative after its": 15,
    "dative after its": 11,
    "locative after its": 10,
    "ablative after its": 4,
    "located after its": 3,
    "like after its": 0.3,
    "as after its": 0.3,
}
_OWNER = {"its": 35, "my": 1, "your": 0.7, "our": 2, "your polite": 0.2}
_NOMINAL = {"plural": 12, **_OWNER, **_CASE, **_scaled(_PERSON, 0.15)}
_TENSE = {
    "past": 14,
    "perfect": 16,
    "having": 13,
    "present": 14,
    "habitual": 6,
    "infinitive": 16,
    "conditional": 4,
    "future": 2,
    "intention": 1,
    "firm intention": 0.2,
    "fact": 0.3,
    "fact before a vowel": 0.2,
    "wish": 0.4,
    "in order to": 0.4,
    "until": 0.2,
    "let me": 0.3,
    "let us": 0.3,
    "let it": 0.7,
    "do, all": 0.2,
    "do, polite": 0.3,
    "do, all polite": 0.1,
}
_VERBAL = {END: 1, "negative": 8, **_TENSE}
_VOICE = {"passive": 14, "reflexive": 3}

_FOLLOWERS: dict[str, Weights] = {
    NOUN: {END: 40, **_NOMINAL, "comparative": 0.05},
    "plural": {END: 20, **_OWNER, **_CASE},
    "its": {END: 35, **_CASE_AFTER_ITS},
    "my": {END: 30, **_CASE, "dative": 0, "dative after my": 7},
    "your": {END: 30, **_CASE, "dative": 0, "dative after my": 7},
    "our": {END: 30, **_CASE},
    "your polite": {END: 30, **_CASE},
    "locative": {END: 300, **_PERSON},
    "locative after its": {END: 300, **_PERSON},
    "located": {END: 300, "plural": 9, "its": 2},
    "located after its": {END: 300, "plural": 9, "its": 2},
    VERB: {**_VERBAL, **_VOICE, "causative": 0.02, "causative in ғыз": 0.02},
    "causative": {**_VERBAL, **_VOICE},
    "causative in ғыз": {**_VERBAL, **_VOICE},
    "passive": _VERBAL,
    "reflexive": _VERBAL,
    "negative": {END: 4, **_TENSE, "future": 0, "negative future": 8, "present": 35, "infinitive": 4},
    "perfect": {END: 120, **_NOMINAL, "plural": 5, **_PERSON, "locative": 12, "like": 3},
    "habitual": {END: 150, **_NOMINAL, "plural": 5},
    "future": {END: 100, **_NOMINAL, "plural": 1, **_PERSON},
    "negative future": {END: 100, **_NOMINAL, "plural": 1, **_PERSON, "ablative": 15},
    "intention": {END: 30, **_PERSON},
    "firm intention": {END: 30, **_PERSON},
    "infinitive": {END: 50, **_NOMINAL, "plural": 4, "its": 25, "dative": 25, "locative": 10},
    "fact": {"ablative": 1},
    "fact before a vowel": {"its": 1},
    "wish": {"its": 3, "my": 2, "your": 1, "our": 1, "your polite": 0.5},
    "having": {END: 60, "it is": 12, **_PERSON},
    "present": {END: 10, "it is": 14, **_scaled(_PERSON, 2.5)},
    "past": {END: 60, **_SHORT_PERSON},
    "conditional": {END: 40, **_SHORT_PERSON},
}

FOLLOWS = {
    state: _scaled(weights, 1 / sum(weights.values()))
    for state, weights in ({name: {END: 1.0} for name in SUFFIXES} | _FOLLOWERS).items()
}
"""For a stem's class or a suffix: the probability of each suffix that may come next, and of the end."""

FINITE = frozenset(
    {*_PERSON, *_SHORT_PERSON, "it is", "past", "perfect", "habitual", "future", "negative future", "like"}
    | {"intention", "firm intention", "let me", "let us", "let it", "do, all", "do, polite", "do, all polite"}
)
"""The suffixes with which a sentence may end."""
