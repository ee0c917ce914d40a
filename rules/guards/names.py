"""Names that a rewrite invents or loses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..lexicon import CACHED_WORDS, FUNCTION_WORDS, is_common_word
from ..outcomes import Fault, Reason
from ..sentences import word_set
from .changes import change_of
from .passage import CACHED_PASSAGES, Passage, stem
from .quantities import UNITS

# Names of one place, people or month that no suffix rule connects.
_SYNONYMS = """america american americans us usa states, britain british uk kingdom briton britons,
    france french, netherlands dutch holland, spain spanish, denmark danish danes, sweden swedish swedes,
    finland finnish, poland polish, ireland irish, wales welsh, scotland scottish scots, england english,
    greece greek greeks, switzerland swiss, norway norwegian, turkey turkish, thailand thai,
    portugal portuguese, philippines filipino, europe european europeans eu, peru peruvian,
    afghanistan afghan, kazakhstan kazakh, jew jews jewish, mars martian, ussr soviet,
    january jan, february feb, august aug, september sept sep, october oct, november nov,
    december dec"""
_ALIASES = {word: group.split()[0] for group in _SYNONYMS.split(",") for word in group.split()}
_PEOPLE_SUFFIXES = (
    "ians",
    "ian",
    "ans",
    "an",
    "ese",
    "ish",
    "ns",
    "n",
    "is",
    "i",
    "ic",
    "s",
    "er",
    "ers",
    "lese",
    "",
)
_CALENDAR = word_set(
    """january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday"""
)
_NOT_NAMES = word_set("mr mrs ms dr prof st sir tv tvs ok internet pc dvd cd ai")


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    first: int
    last: int
    forms: tuple[str, ...]


@lru_cache(CACHED_PASSAGES)
def names(passage: Passage) -> tuple[Name, ...]:
    """Each run of name words."""
    runs: list[list[int]] = []
    for at, word in enumerate(passage.words):
        is_tail = "-" in word.token.text and word.form in word.token.text.split("-")[1:]
        if word.token.is_name and not is_tail and word.form not in _NOT_NAMES and word.form not in UNITS:
            if runs and runs[-1][-1] == at - 1 and passage.words[at - 1].sentence == word.sentence:
                runs[-1].append(at)
            else:
                runs.append([at])
    return tuple(
        Name(passage.written(run[0], run[-1]), run[0], run[-1], passage.forms[run[0] : run[-1] + 1])
        for run in runs
    )


def find_name_fault(source: Passage, rewrite: Passage, context: Passage) -> Fault | None:
    lost, invented = name_changes(source, rewrite, context)
    if invented or _loses_too_many(source, lost):
        return change_of(Reason.NAME_CHANGED, lost, invented)
    return None


def _loses_too_many(source: Passage, lost: Sequence[str]) -> bool:
    """A sentence or two keep every name. A paragraph may shed a few, as teachers' do, but not most.

    An abbreviation such as "DNA" is a hard word as much as a name, and may be explained away.
    """
    count = len({name for name in lost if not name.removesuffix("s").isupper() or name.lower() in _ALIASES})
    if len(source.sentences) < 3:
        return count > 0
    return count > 1 and 2 * count > len({name.forms[-1] for name in names(source)})


def name_changes(source: Passage, rewrite: Passage, context: Passage) -> tuple[list[str], list[str]]:
    """The names that only the source has, and those that only the rewrite has."""
    in_source, in_rewrite = _known(source) | _known(context), _known(rewrite)
    # "Curie" keeps "Marie Curie", but every word of a name in the rewrite must have a source.
    lost = [name for name in names(source) if not _is_kept(name, in_rewrite)]
    added = [name for name in names(rewrite) if _new_words(name, in_source)]
    invented = [name for name in added if any(map(_is_proper, _new_words(name, in_source)))]
    vanished = [name for name in lost if any(map(_is_proper, name.forms))]
    # Names made of ordinary words may be explained or left out, but not exchanged for others.
    gone = [name for name in names(source) if _new_words(name, in_rewrite)]
    if added and gone:
        places = {_place(source, name) for name in gone}
        invented += [name for name in added if _place(rewrite, name) in places]
    return [name.text for name in vanished], [name.text for name in invented]


def _place(passage: Passage, name: Name) -> tuple[str, str]:
    return passage.form(name.first - 1), passage.form(name.last + 1)


def _is_kept(name: Name, known: frozenset[str]) -> bool:
    telling = [form for form in name.forms if _is_proper(form)] or name.forms
    return _initials(name.forms) in known or any(_roots(form) & known for form in telling)


def _new_words(name: Name, known: frozenset[str]) -> list[str]:
    if _initials(name.forms) in known:
        return []
    return [
        form
        for form in name.forms
        if not _roots(form) & known and (_is_proper(form) or stem(form) not in known) and form != "united"
    ]


def _is_proper(form: str) -> bool:
    return form in _CALENDAR or form in _ALIASES or (len(form) > 1 and not is_common_word(form))


def _initials(forms: Sequence[str]) -> str:
    return "".join(form[:1] for form in forms) if len(forms) > 1 else " "


@lru_cache(CACHED_PASSAGES)
def _known(passage: Passage) -> frozenset[str]:
    """Every word in any case, so that a name is found where the analyser missed it, and names' initials."""
    roots = {
        root
        for word in passage.words
        if word.form not in FUNCTION_WORDS or word.token.is_name
        for root in _roots(word.form)
    }
    return frozenset(roots | passage.stems | {_initials(name.forms) for name in names(passage)} - {" "})


@lru_cache(CACHED_WORDS)
def _roots(form: str) -> frozenset[str]:
    """What a place shares with its people: "Canada" and "Canadian", "China" and "Chinese"."""
    if form in _ALIASES:
        return frozenset({_ALIASES[form]})
    cut = {form.removesuffix(suffix) for suffix in _PEOPLE_SUFFIXES}
    cut |= {root[:-1] for root in cut if root.endswith(tuple("aeioy"))}
    return frozenset({form, form.removesuffix("s"), *(root for root in cut if len(root) > 3)})
