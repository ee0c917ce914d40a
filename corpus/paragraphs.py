"""Finding the prose of a plain or Markdown text: its paragraphs, without their markers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\r?\n(?=(?:#.*\n)*[\w\"'.-]+ ?[:=])(?s:.*?)\n(?:\1|\.\.\.)[ \t\r]*$", re.M
)
_SENTENCE_END = re.compile(r"""[.!?…:](?:["'”’)\]*_]|</\w+>|\[\^?\w+\])*$""")
_CODE_SIGNS = re.compile(r"[{}=<>_\\]|\w\(")
# A bullet, a task's box, a footnote's label or a call-out's kind.
_MARKER = re.compile(r"[•◦▪‣]\s*|\[(?:[ xX]\]|\^\w+\]:|![A-Z]+\])(?:[\s>]+|$)")
# MkDocs indents the text under these.
_NOTE = re.compile(r'!!! |\?\?\?\+? |=== "')
# Display formulae, and the fences and short codes of site generators.
_DIRECTIVE = re.compile(r"\$\$|\\\[|\\begin\{|:::|///|\{[{%]|" + _NOTE.pattern)
# MDX's JavaScript and WebVTT's header, which run to the next blank line.
_CODE_START = re.compile(
    r"""import (?:[{*"']|[\w$]+(?:, [{*]| from ["']))|WEBVTT\b"""
    r"|export (?:[{*]|(?:const|let|var) \S+ ?[=:]|(?:default )?(?:async )?function\b|default [A-Z({])"
)
_SUBTITLE_TIMING = re.compile(r"^[\d:]+[.,]\d+ +--> +[\d:]+[.,]\d+", re.M)
_HTML_FRAME = re.compile(
    r"<!--.*?(?:-->|\Z)|<(pre|script|style|table|svg|textarea|h[1-6]|title|summary)\b.*?(?:</\1>|\Z)"
    r"|<[!?][^<>]*>|</?(?!(?:a|b|i|u|em|strong|code|span|sub|sup|abbr|mark|small)\b)[a-z][^<>]*>",
    re.S | re.I,
)
# No one wraps lines wider than this, so a longer line is a paragraph of its own.
_WIDEST_WRAP = 140

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Paragraph:
    start: int
    end: int
    nested: bool = False
    """It is in a list, a quotation or a subtitle."""


def paragraphs(text: str) -> Iterator[Paragraph]:
    lines = _LINE.findall(text)
    if len(lines) == 1 and text[0].isalpha() and not _CODE_START.match(text):
        yield Paragraph(0, len(text.rstrip()))
        return
    offsets = [0, *accumulate(map(len, lines))]
    front = _FRONT_MATTER.match(text)
    skipped = len(_LINE.findall(front[0])) if front else 0
    tokens = _MARKDOWN.parse("\n" * skipped + "".join(_notes_outdented(lines[skipped:])))
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.map is None:
            continue
        first, last = token.map
        opened = before if before is not None and before.type == "paragraph_open" else None
        if token.type == "html_block" and token.level == 0:
            yield from _between_tags(text, offsets[first], offsets[min(last, len(lines))])
        # Plain text indents its paragraphs, which Markdown reads as code.
        elif opened or (token.type == "code_block" and _reads_as_prose(token.content)):
            for run in _line_runs(token.content, first, lines, offsets):
                yield from _prose(text, run, nested=(opened or token).level > 0)


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text.rstrip()[-24:]))


def _notes_outdented(lines: list[str]) -> Iterator[str]:
    """The lines with each note's text moved to its margin, where Markdown does not take it for code."""
    margins: list[int] = []
    for line in lines:
        content = line.lstrip(" \t")
        indent = len(line.removesuffix(content).expandtabs(4))
        while margins and content.strip() and indent < margins[-1]:
            margins.pop()
        yield " " * (indent - 4 * len(margins)) + content if margins and content.strip() else line
        if _NOTE.match(content):
            margins.append(indent + 4)


def _prose(text: str, lines: list[Span], nested: bool) -> Iterator[Paragraph]:
    if timing := _SUBTITLE_TIMING.search(text, lines[0][0], lines[-1][1]):
        lines, nested = [line for line in lines if line[0] > timing.start()], True
    if not lines or _CODE_START.match(text, lines[0][0]):
        return
    for start, end in _unwrap(text, lines):
        marker = _MARKER.match(text, start, end)
        start = marker.end() if marker else start
        if start < end and not _DIRECTIVE.match(text, start):
            yield Paragraph(start, end, nested or bool(marker))


def _reads_as_prose(block: str) -> bool:
    return ends_sentence(block) and not _CODE_SIGNS.search(block)


def _between_tags(text: str, start: int, end: int) -> Iterator[Paragraph]:
    frames = [edge for frame in _HTML_FRAME.finditer(text, start, end) for edge in frame.span()]
    edges = [start, *frames, end]
    for opening, closing in zip(edges[::2], edges[1::2], strict=True):
        if ends_sentence(run := text[opening:closing]):
            yield Paragraph(closing - len(run.lstrip()), opening + len(run.rstrip()))


def _line_runs(block: str, first: int, lines: list[str], offsets: list[int]) -> Iterator[list[Span]]:
    """Where a block's lines lie in the text, without list or quotation markers. A blank line ends a run."""
    run: list[Span] = []
    for number, line in enumerate([*block.split("\n"), ""], first):
        if content := line.strip():
            start = offsets[number] + max(0, lines[number].replace("\0", "\ufffd").rfind(content))
            run.append((start, start + len(content)))
        elif run:
            yield run
            run = []


def _unwrap(text: str, lines: list[Span]) -> Iterator[Span]:
    """Joins hard-wrapped lines, and parts lines that are paragraphs, titles or bullets of their own."""
    opening = lines[0][0]
    if text.startswith(("$$", "\\"), opening):
        yield opening, lines[-1][1]
        return
    width = max(end - start for start, end in lines)
    for (start, end), (next_start, next_end) in pairwise(lines):
        line, following = text[start:end], text[next_start:next_end]
        short = len(line) + len(following.split()[0]) < width * 0.6
        apart = not following[0].islower() and (short or (width > _WIDEST_WRAP and ends_sentence(line)))
        if apart or _MARKER.match(following) or _DIRECTIVE.match(line) or _DIRECTIVE.match(following):
            yield opening, end
            opening = next_start
    yield opening, lines[-1][1]
