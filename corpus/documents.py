"""Cutting a text into items: at paragraphs, then at sentences. What is not prose is left out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from unicodedata import normalize

from ..rules.sentences import sentence_spans
from .paragraphs import Paragraph, Span, ends_sentence, paragraphs

_QUOTE_MARKS = re.compile(r"(?<=[\r\n])[ \t>]+")
_DESTINATION = r"\((?:[^()\n]|\([^()\n]*\)){0,2000}\)"
_MARKUP = re.compile(
    rf"!?\[(?:[^\[\]\n]|\[[^\[\]\n]*\]){{0,500}}\]{_DESTINATION}"  # links and images
    r"|\[[^\[\]\n]*[^\[\]\d\n]\]\[[^\[\]\n]*\]|\[\^\w+\]"  # references and footnotes
    r"|`[^`\n]+`|</?[a-zA-Z][\w-]*(?:\s[^<>\n=]*=[^<>\n]*| ?/)?>"  # code and tags
    r"|<https?://[^\s<>]+>|https?://[^\s<>()]*[^\s<>().,;:!?\"']"
)
# With no full stop, text this short is a label however it is capitalised.
_LABEL_WORDS = 5
# Newspapers' headlines seldom run longer.
_TITLE_WORDS = 14


@dataclass(frozen=True, slots=True)
class Passage:
    start: int
    end: int
    text: str
    """The source from `start` to `end`, unwrapped onto one line."""


def cut(text: str, max_words: int) -> list[Passage]:
    """Passages are in order and never overlap. Only a single sentence can exceed `max_words`."""
    found = [
        paragraph for paragraph in paragraphs(text) if not _is_bare(text[paragraph.start : paragraph.end])
    ]
    return [
        Passage(start, end, unwrapped(text[start:end]))
        for paragraph in _without_titles(text, found) or found
        for start, end in within_limit(text, (paragraph.start, paragraph.end), max_words)
    ]


def markup(text: str) -> list[str]:
    """Links, addresses, tags and inline code, which a rewrite must carry over as they are."""
    return _MARKUP.findall(text)


def is_title(text: str) -> bool:
    """By its own look. A rewrite would make a sentence of it."""
    if not _may_be_title(text):
        return False
    words = text.split()
    return not words[0].islower() and (
        len(words) <= _LABEL_WORDS or not any(word.islower() and len(word) > 4 for word in words)
    )


def unwrapped(text: str) -> str:
    """With accents composed, as models write them, so that a name still matches its rewrite."""
    return normalize("NFC", " ".join(_QUOTE_MARKS.sub("", text).split()))


def _may_be_title(text: str) -> bool:
    return (
        len(text.split(maxsplit=_TITLE_WORDS)) <= _TITLE_WORDS
        and not ends_sentence(text)
        and ". " not in text[8:]
    )


def _is_bare(paragraph: str) -> bool:
    """Nothing but markup, such as a picture or a row of badges."""
    return bool(_MARKUP.match(paragraph)) and not any(map(str.isalpha, _MARKUP.sub("", paragraph)))


def _without_titles(text: str, found: list[Paragraph]) -> list[Paragraph]:
    """A short line with no full stop is also a title if sentences follow it."""
    contents = [text[paragraph.start : paragraph.end] for paragraph in found]
    return [
        paragraph
        for paragraph, content, following in zip(found, contents, [*contents[1:], ""], strict=False)
        if not is_title(content)
        and (
            paragraph.nested
            or content[0].islower()
            or not _may_be_title(content)
            or not ends_sentence(following)
        )
    ]


def within_limit(text: str, paragraph: Span, max_words: int) -> Iterator[Span]:
    """Runs of whole sentences of about equal length."""
    start, end = paragraph
    total = len(text[start:end].split())
    if total <= max_words:
        yield paragraph
        return
    aim = total / ceil(total / max_words)
    opening, closing, words = start, start, 0
    for first, last in sentence_spans(text[start:end]):
        length = len(text[start + first : start + last].split())
        if words and (words >= aim or words + length > max_words):
            yield opening, closing
            opening, words = start + first, 0
        closing, words = start + last, words + length
    yield opening, closing
