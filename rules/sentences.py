"""Cutting text into sentences, in time linear in its length."""

import re
from dataclasses import dataclass
from itertools import pairwise

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Abbreviations:
    """What a language writes with a full stop, in lower case and without the last stop."""

    leading: frozenset[str]
    """Never end a sentence: "Dr."."""
    before_number: frozenset[str]
    """Do not end one when a digit follows: "No. 5"."""
    ambiguous: frozenset[str]
    """End one only before an opener: "Inc.". Initials and dotted forms such as "U.S." count as these."""
    openers: frozenset[str]
    """Words that are capitalised only at the start of a sentence."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ENGLISH = Abbreviations(
    leading=word_set("mr mrs ms mx dr prof messrs mme rev hon capt lt sgt col cpl adm e.g i.e cf vs viz"),
    before_number=word_set("no nos fig figs vol vols p pp ch art sec eq op c ca b d approx est tel ext para"),
    ambiguous=word_set(
        """st mt ft gen gov sen rep maj pres fr jr sr inc ltd co corp bros dept univ ave blvd rd etc al ph.d
        jan feb mar apr jun jul aug sep sept oct nov dec approx lb lbs oz sq"""
    ),
    openers=word_set(
        """the a an this that these those it he she they we i you there his her their its our my your but and
        so however in on at for if when while as after before then now some many most what why how yet
        such today later only although because people please all each every here with by from to"""
    ),
)

# Longer quotations are cut at their own full stops, or one long speech would be a single sentence.
SHORT_ENCLOSURE_CHARS = 160

_PAIRS = {"(": ")", "[": "]", "“": "”", "«": "»", "‘": "’", '"': '"', "'": "'"}
_MARKS = re.compile(r"""[()\[\]“”«»"]|(?<!\w)['‘]|['’](?!\w)""")
_CHUNK = re.compile(r"\S+")
_CLOSERS = "\"'”’»)]*_"
_OPENERS = "\"'“‘«([*_¿¡"
_LIST_MARKER = re.compile(r"[-*•–—]|#{1,6}|\d{1,2}[.)]")
_DOTTED = re.compile(r"(?:[^\W\d_]\.)*[^\W\d_]")
# Two plain words with a sentence's end but no space between them.
_GLUED = re.compile(r"""(?<![\w./@:=`])(\w{2,40}["”’»)]?[.!?]["”’»)]?)(?=["“‘«]?([^\W\d_]+)(?![\w/(@]))""")
_FOOTNOTES = re.compile(r"(?<=[.!?\"”])(?:\[\d{1,3}\]){1,9}$")


def sentence_spans(text: str, abbreviations: Abbreviations = ENGLISH) -> list[Span]:
    """The start and end of each sentence. Only white space lies outside the spans."""
    cuts = [0, *_missing_spaces(text, abbreviations), len(text)]
    chunks = [chunk for start, end in pairwise(cuts) for chunk in _CHUNK.finditer(text, start, end)]
    is_caseless = text.islower()
    enclosed = _short_enclosures(text)
    spans = []
    first = 0
    for index, chunk in enumerate(chunks):
        if index + 1 < len(chunks):
            following = chunks[index + 1]
            breaks = text.count("\n", chunk.end(), following.start())
            new_block = breaks > 1 or (breaks == 1 and _LIST_MARKER.fullmatch(following[0]))
            if not new_block and (
                enclosed[chunk.end()]
                or (index == first and _LIST_MARKER.fullmatch(chunk[0]))
                or not _ends_sentence(chunk[0], following[0], abbreviations, is_caseless)
            ):
                continue
        spans.append((chunks[first].start(), chunk.end()))
        first = index + 1
    return spans


def split_sentences(text: str, abbreviations: Abbreviations = ENGLISH) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text, abbreviations)]


def _missing_spaces(text: str, abbreviations: Abbreviations) -> list[int]:
    """Code has the same form ("torch.Tensor"), so one of the places must be unmistakable ("bike.He")."""
    glued = [match for match in _GLUED.finditer(text) if match[2].istitle()]
    if any(match[2].lower() in abbreviations.openers or not match[2].isascii() for match in glued):
        return [match.end() for match in glued]
    return []


def _ends_sentence(chunk: str, following: str, abbreviations: Abbreviations, is_caseless: bool) -> bool:
    bare = (_FOOTNOTES.sub("", chunk) if chunk[-1] == "]" else chunk).rstrip(_CLOSERS)
    if not bare.endswith((".", "!", "?", "…")):
        return False
    upcoming = following.lstrip(_OPENERS)
    is_small = upcoming[:1].islower() and not upcoming[1:2].isupper()
    if is_small and not (is_caseless and (bare == chunk or bare.endswith("."))):
        return False
    if upcoming.startswith((".", ",", ";", ":", "…", ")", "–", "—")):
        return False
    if bare.endswith(("...", "…")):
        return upcoming[:1].isupper() and upcoming != "I"
    if not bare.endswith("."):
        return True
    word = bare[:-1].lstrip(_OPENERS).lower()
    if word in abbreviations.leading or (word in abbreviations.before_number and upcoming[:1].isdigit()):
        return False
    if word in abbreviations.ambiguous or _DOTTED.fullmatch(word):
        return not is_small and re.split("[,'’]", upcoming)[0].lower() in abbreviations.openers
    return True


def _short_enclosures(text: str) -> bytearray:
    """For each offset, whether it lies inside a short quotation or bracket."""
    enclosed = bytearray(len(text) + 1)
    opened: dict[str, int] = {}
    for match in _MARKS.finditer(text):
        mark, at = match[0], match.start()
        opens = mark in _PAIRS
        if _PAIRS.get(mark) == mark:
            opens = at == 0 or text[at - 1].isspace() or text[at - 1] in "(["
        if opens:
            opened[_PAIRS[mark]] = at
        elif (start := opened.pop(mark, None)) is not None and at - start <= SHORT_ENCLOSURE_CHARS:
            enclosed[start + 1 : at + 1] = b"\1" * (at - start)
    return enclosed
