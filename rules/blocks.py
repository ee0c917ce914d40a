"""Which sentences of a rewrite stand for which sentences of its source."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from .guards.passage import read
from .outcomes import Fault

# A sentence is seldom split into more than six, or merged with more than two others.
_MOST_SPLIT, _MOST_MERGED = 6, 3
# In shared words. Two source sentences make one block only if that many cross between them.
_MERGE_COST = 1.5
# Where words do not decide, a block's two sides should be about as long as each other.
_LENGTH_COST = 0.04


@dataclass(frozen=True, slots=True)
class Block:
    first: int
    stop: int
    """The source's sentences from `first` up to but not including `stop`."""
    source: str
    rewrite: str


@dataclass(frozen=True, slots=True)
class Doubt:
    block: Block
    risk: float
    fault: Fault
    """What is most likely wrong with the block, if anything is."""


@dataclass(frozen=True, slots=True)
class Check:
    risk: float
    """The probability that a rewrite says something false or has lost a main point."""
    doubts: tuple[Doubt, ...]
    """One for each block, in order."""


@dataclass(frozen=True, slots=True)
class _Run:
    text: str
    stems: frozenset[str]
    words: int


def worst(doubts: Iterable[Doubt]) -> Doubt | None:
    return max((doubt for doubt in doubts if doubt.risk > 0), key=lambda doubt: doubt.risk, default=None)


def align(source: str, rewrite: str) -> list[Block]:
    """Blocks in order, which together hold all of both texts and share as many content words as can be."""
    (old, olds), (new, news) = _runs(source, _MOST_MERGED), _runs(rewrite, _MOST_SPLIT)
    best: dict[tuple[int, int], tuple[float, tuple[Block, ...]]] = {(0, 0): (0.0, ())}
    for i, j in product(range(olds), range(news)):
        if (i, j) not in best:
            continue
        score, blocks = best[i, j]
        for (merged, left), (split, right) in product(enumerate(old[i], 1), enumerate(new[j], 1)):
            cost = _MERGE_COST * (merged - 1) + _LENGTH_COST * abs(left.words - right.words)
            total, end = score + len(left.stems & right.stems) - cost, (i + merged, j + split)
            if end not in best or total > best[end][0]:
                best[end] = total, (*blocks, Block(i, i + merged, left.text, right.text))
    return list(best.get((olds, news), (0, ()))[1]) or [Block(0, olds, source, rewrite)]


def _runs(text: str, longest: int) -> tuple[list[list[_Run]], int]:
    """For each sentence, the runs of sentences that start with it."""
    passage = read(text)
    sentences = passage.sentences
    stems: list[set[str]] = [set() for _ in sentences]
    for word in passage.words:
        if word.is_content:
            stems[word.sentence].add(word.stem)

    def run(first: int, last: int) -> _Run:
        written = text[sentences[first].tokens[0].start : sentences[last].tokens[-1].end]
        return _Run(written, frozenset().union(*stems[first : last + 1]), written.count(" ") + 1)

    count = len(sentences)
    return [[run(i, last) for last in range(i, min(i + longest, count))] for i in range(count)], count
