"""Cutting a text into items: at paragraphs, then at sentences. What is not prose is left out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import ceil

from markdown_it import MarkdownIt

from ..rules.sentences import sentence_spans

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable(["inline", "html_block"])
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_SENTENCE_END = re.compile(r"""[.!?…:]["'”’)\]]*$""")
_CODE_SIGNS = re.compile(r"[{}=<>_\\]|\w\(")
_BULLET = re.compile(r"[•◦▪‣]\s*")
_QUOTE_MARKS = re.compile(r"(?<=[\r\n])[ \t>]+")
_MARKUP = re.compile(r"!?\[[^\[\]\n]*\]\([^()\s]*\)|`[^`\n]+`|https?://[^\s<>()]*[^\s<>().,;:!?\"']")
# No one wraps lines wider than this, so a longer line is a paragraph of its own.
_WIDEST_WRAP = 140

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Passage:
    start: int
    end: int
    text: str
    """The source from `start` to `end`, unwrapped onto one line."""


def cut(text: str, max_words: int) -> list[Passage]:
    """Passages are in order and never overlap. Only a single sentence can exceed `max_words`."""
    return [
        Passage(start, end, " ".join(_QUOTE_MARKS.sub("", text[start:end]).split()))
        for paragraph in _paragraphs(text)
        for start, end in _within_limit(text, paragraph, max_words)
    ]


def markup(text: str) -> list[str]:
    """Links, addresses and inline code, which a rewrite must carry over as they are."""
    return _MARKUP.findall(text)


def _paragraphs(text: str) -> Iterator[Span]:
    lines = _LINE.findall(text)
    if len(lines) == 1 and text[0].isalpha():
        yield 0, len(text.rstrip())
        return
    offsets = [0, *accumulate(map(len, lines))]
    for first, contents in _prose_blocks(text):
        spans = []
        for number, content in enumerate(contents, first):
            if content := content.strip():
                start = offsets[number] + max(0, lines[number].replace("\0", "\ufffd").rfind(content))
                spans.append((start, start + len(content)))
            else:
                yield from _unwrap(text, spans)
                spans = []
        yield from _unwrap(text, spans)


def _prose_blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each block's first line number, and its lines without list or quotation markers."""
    tokens = _MARKDOWN.parse(text)
    for before, token in zip([None, *tokens], tokens, strict=False):
        in_paragraph = before is not None and before.type == "paragraph_open"
        # Plain text indents its paragraphs, which Markdown reads as code.
        indented_prose = token.type == "code_block" and _reads_as_prose(token.content)
        if token.map and (in_paragraph or indented_prose):
            yield token.map[0], token.content.split("\n")


def _reads_as_prose(block: str) -> bool:
    return bool(_SENTENCE_END.search(block.rstrip()[-8:])) and not _CODE_SIGNS.search(block)


def _unwrap(text: str, lines: list[Span]) -> Iterator[Span]:
    """Joins hard-wrapped lines, and parts lines that are paragraphs, titles or bullets of their own."""
    if not lines:
        return
    width = max(end - start for start, end in lines)
    opening = lines[0][0]
    for (start, end), (next_start, next_end) in pairwise(lines):
        line, following = text[start:end], text[next_start:next_end]
        short = len(line) + len(following.split()[0]) < width * 0.6
        unwrapped = width > _WIDEST_WRAP
        ends = bool(_SENTENCE_END.search(line[-8:]))
        if _BULLET.match(following) or (not following[0].islower() and (short or (unwrapped and ends))):
            yield _without_bullet(text, opening, end)
            opening = next_start
    yield _without_bullet(text, opening, lines[-1][1])


def _without_bullet(text: str, start: int, end: int) -> Span:
    bullet = _BULLET.match(text, start, end)
    return (bullet.end() if bullet and bullet.end() < end else start), end


def _within_limit(text: str, paragraph: Span, max_words: int) -> Iterator[Span]:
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
