"""Which stretch of a document's rewrite stands for each of its paragraphs, in time linear in their length."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from math import fsum, inf, log
from operator import attrgetter
from typing import NamedTuple

from ..rules.sentences import sentence_spans
from .documents import Passage, cut, unwrapped, within_limit
from .paragraphs import Span

_PARAGRAPH = re.compile(r"\S.*(?:\n.*\S.*)*")
# A line that starts in lower case goes on from the line above.
_LINES = re.compile(r"\S.*(?:\n[a-z].*)*")
_WORD = re.compile(r"\w{3,}|\d+")
_STEM_LETTERS = 4
# In shared rare words: what it is worth to begin a paragraph at a line's start, and inside a line.
# Chosen with scripts/benchmark_pairing.py.
_AT_A_LINE, _INSIDE_A_LINE = 2, -1
# The source's sentences that are tried, around the best guess so far. A rewrite may leave out as many in a
# row as lie ahead. More lie behind, since a chance match can carry the guess too far.
_AHEAD, _BEHIND = 60, 180
# Several long novels, and a few minutes. A longer rewrite is left whole, and so is too long to be judged.
_MOST_SENTENCES = 200_000


@dataclass(frozen=True, slots=True)
class Pair(Passage):
    rewrite: str | None
    """As it was written, line breaks too. None if the paragraph was left out."""
    fixed: bool = False
    """It is code, a table or the like, in which no change can be judged."""


class _Path(NamedTuple):
    score: float
    paragraph: int
    first: int
    """The sentence of the rewrite at which `paragraph` begins."""
    before: "_Path | None"


_NO_PATH, _SCORE = _Path(-inf, -1, 0, None), attrgetter("score")


def pair_up(source: str, rewrite: str, max_words: int) -> list[Pair]:
    """All of the rewrite is in some pair, but for the titles and code that it copies from the source."""
    prose = cut(source, max_words)
    if not prose:
        return []
    sentences = list(islice(_sentences(rewrite), _MOST_SENTENCES))
    if len(sentences) == _MOST_SENTENCES:
        return [Pair(0, len(source), unwrapped(source), rewrite)]
    spans = [
        span
        for found in _PARAGRAPH.finditer(source)
        for span in within_limit(source, (found.start(), found.start() + len(found[0].rstrip())), max_words)
    ]
    texts = [source[start:end] for start, end in spans]
    rewrites = _stretches(texts, rewrite, sentences) if len(texts) > 1 else [rewrite]
    pairs = []
    for (start, end), text, new in zip(spans, texts, rewrites, strict=True):
        before = bisect_left(prose, end, key=lambda passage: passage.start)
        if before and prose[before - 1].end > start:
            pairs.append(Pair(start, end, unwrapped(text), new))
        # A title that was left out is put back, and is no loss.
        elif unwrapped(new or "") != unwrapped(text) and (new or "\n" in text):
            pairs.append(Pair(start, end, unwrapped(text), new, fixed="\n" in text))
    return pairs


def _stretches(paragraphs: Sequence[str], rewrite: str, spans: Sequence[Span]) -> list[str | None]:
    """Matches the sentences in order, by the rare words that they share, and groups them by paragraph."""
    sources = [(at, text[start:end]) for at, text in enumerate(paragraphs) for start, end in _sentences(text)]
    owners, known = [at for at, _ in sources], [_clues(sentence) for _, sentence in sources]
    counts = Counter(clue for clues in known for clue in clues)
    weights = {clue: log(1 + len(known) / count, 1 + len(known)) for clue, count in counts.items()}
    paths, read = {-1: _Path(0, -1, 0, None)}, 0
    for number, (start, end) in enumerate(spans):
        opening = _AT_A_LINE if not number or "\n" in rewrite[read:start] else _INSIDE_A_LINE
        clues, read = _clues(rewrite[start:end]), end
        paths = {
            at: _Path(path.score + fsum(weights[clue] for clue in clues & known[at]), *path[1:])
            for at, path in _continued(paths, owners, number, opening)
        }
    stretches: list[str | None] = [None] * len(paragraphs)
    path, stop = max(paths.values(), key=_SCORE), len(spans)
    while path.before:
        stretches[path.paragraph] = rewrite[spans[path.first][0] : spans[stop - 1][1]]
        path, stop = path.before, path.first
    return stretches


def _continued(
    paths: Mapping[int, _Path], owners: Sequence[int], number: int, opening: float
) -> Iterator[tuple[int, _Path]]:
    """For each source sentence nearby, the best path on which the rewrite's next one stands for it."""
    centre = max(paths, key=lambda at: paths[at].score)
    earlier = paths.get(-1, _NO_PATH)
    window = range(max(0, centre - _BEHIND), min(len(owners), centre + _AHEAD))
    for paragraph, sentences in groupby(window, owners.__getitem__):
        best = _Path(earlier.score + opening, paragraph, number, earlier)
        for at in sentences:
            last = paths.get(at, _NO_PATH)
            best, earlier = max(best, last, key=_SCORE), max(earlier, last, key=_SCORE)
            yield at, best


def _sentences(text: str) -> Iterator[Span]:
    for lines in _LINES.finditer(text):
        yield from ((lines.start() + start, lines.start() + end) for start, end in sentence_spans(lines[0]))


def _clues(sentence: str) -> set[str]:
    """The sentence itself is one, so that a copied line with no words finds its place."""
    return {sentence, *(word[:_STEM_LETTERS] for word in _WORD.findall(sentence.lower()))}
