"""What the checker learns from: blocks of sound rewrites, and the same blocks with one error."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise

from levelmill.rules.blocks import Block, align
from levelmill.rules.guards.passage import Word, read
from levelmill.rules.sentences import split_sentences

Span = tuple[int, int]


@dataclass(frozen=True)
class Example:
    block: Block
    source: str
    rewrite: str
    """The two whole paragraphs."""
    false: bool = False
    omits: bool | None = False
    wrong: tuple[Span, ...] | None = ()
    lost: tuple[Span, ...] | None = ()
    """Characters of the block's rewrite and of its source. Like `omits`, None where nobody labelled them."""

    def rewritten(self, text: str, **labels: object) -> "Example":
        paragraph = self.rewrite.replace(self.block.rewrite, text, 1)
        return replace(self, block=replace(self.block, rewrite=text), rewrite=paragraph, **labels)

    def falsified(self, text: str) -> "Example":
        return self.rewritten(
            text, false=True, omits=None, wrong=changed(self.block.rewrite, text), lost=None
        )


Versions = list[Example]
"""Of one block. The first is the sound one, if any is."""
Paragraph = list[Versions]


def changed(before: str, after: str) -> tuple[Span, ...]:
    """The words that are new in `after`, or else the one that follows a gap."""
    old, new = re.findall(r"\w+", before.lower()), list(re.finditer(r"\w+", after))
    edits = SequenceMatcher(None, old, [word[0].lower() for word in new], autojunk=False).get_opcodes()
    words = [word for kind, _, _, start, stop in edits if kind != "equal" for word in new[start:stop]]
    gaps = [new[min(start, len(new) - 1)] for kind, _, _, start, _ in edits if kind == "delete"]
    return tuple(word.span() for word in words or gaps)


def spans(text: str, quotes: Sequence[str]) -> tuple[Span, ...]:
    found = (re.search(rf"(?<!\w){re.escape(quote)}", text) for quote in quotes)
    return tuple(match.span() for match in found if match)


def twins(row: dict) -> Paragraph:
    rewrite = " ".join(sentence["true"] for sentence in row["sentences"])
    paragraph = []
    for block in align(row["original"], rewrite):
        sound = Example(block, row["original"], rewrite)
        pairs = [
            (s["true"], s["false"]) for s in row["sentences"] if s["false"] and s["true"] in block.rewrite
        ]
        paragraph.append([sound, *(sound.falsified(block.rewrite.replace(*pair)) for pair in pairs)])
    return paragraph


def planted(row: dict) -> Paragraph:
    source, rewrite = (" ".join(block[side] for block in row["blocks"]) for side in ("source", "sound"))
    paragraph = []
    for number, written in enumerate(row["blocks"]):
        sound = Example(Block(number, number + 1, written["source"], written["sound"]), source, rewrite)
        omits = written["kind"] in ("list_item", "condition", "statement")
        wrong = spans(written["faulty"], written["wrong"])
        lost = None if written["lost"] is None else spans(written["source"], written["lost"])
        faulty = sound.rewritten(
            written["faulty"], false=not omits, omits=omits or None, wrong=wrong, lost=lost
        )
        paragraph.append([sound, faulty])
    return paragraph


def light_edits(elementary: str, intermediate: str, advanced: str) -> Paragraph:
    """Teachers' sentences that keep close to the advanced article, as a small model's drafts do."""
    rewrite = intermediate if len(advanced) % 2 else elementary
    return [[Example(block, advanced, rewrite)] for block in align(advanced, rewrite) if _is_close(block)]


def _is_close(block: Block) -> bool:
    old, new = ({word.stem for word in _content(text)} for text in (block.source, block.rewrite))
    is_short = (block.source + block.rewrite).isascii() and len(block.source.split()) < 32
    return (
        is_short
        and 0 < len(old - new) <= min(len(old) / 3, len(new - old) + 1)
        and len(new - old) in (1, 2, 3)
    )


def _content(text: str) -> list[Word]:
    return [word for word in read(text).words if word.is_content]


# What is cut out, and how many of the source's words must go with it.
_CUTS = (
    (re.compile(r"(?<=[.!?]) [A-Z][^.!?]+[.!?]|^[^.!?]+[.!?] (?=[A-Z])"), 2),
    (
        re.compile(
            r"(?:,? (?:but|because|if|unless|until|when|while|except)|, (?:and|which|so)) [^.,]+(?=\.)"
        ),
        2,
    ),
    (re.compile(r"^(?:If|When|Unless|Because|Although) [^.,]+, "), 1),
    (
        re.compile(
            r"(?<=\w), (?!(?:and|but|wh\w+|so|it|he|she|they) )(?:[\w-]+ ){0,2}[\w-]+(?=,? (?:and|or) )"
        ),
        1,
    ),
)
_DETAIL = re.compile(
    r"(?:, like|,? such as|, for example|, especially) [^.,]+(?=\.)| \([^()]+\)|, an? [^.,]+(?:,|(?=\.))"
    r"| (?:really|very|actually|quickly|suddenly|completely|also|huge|famous|popular)(?= \w)"
)
_FLIPS = (
    (r"\b(?:may|might|could)\b", r"\b(?:may|might|could)\b(?! not)", "will"),
    (r"\b(?:must|required|obliged|shall)\b", r"\b(?:must|have to|need to)\b(?! not)", "can"),
    (r"\b(?:not|prohibited|forbidden)\b", r"\b(?:must not|cannot|may not)\b", "do not have to"),
    (
        r"\b(?:need not|not required|not obliged|optional)\b",
        r"\bdo(?:es)? not (?:have|need) to\b",
        "must not",
    ),
    (r"\b(?:both|must|should|need|requir\w+)\b.* and ", r"(?<=\w )and(?= )", "or"),
    (r"\b(?:either|must|should|need|requir\w+)\b.* or ", r"(?<=\w )or(?= )", "and"),
)


def omissions(sound: Example) -> Iterator[Example]:
    text, source = sound.block.rewrite, sound.block.source
    for pattern, least in _CUTS:
        for match in pattern.finditer(text):
            rest = text[: match.start()] + text[match.end() :]
            shorter = sound.rewritten(rest[:1].upper() + rest[1:])
            gone = read(match[0]).stems - read(shorter.rewrite).stems
            lost = [(word.token.start, word.token.end) for word in _content(source) if word.stem in gone]
            if len(lost) >= least and len(rest.split()) > 4:
                runs = [(a[0], b[1]) for a, b in pairwise(lost) if b[0] - a[1] < 20]
                yield replace(shorter, omits=True, lost=(*lost, *runs))


def trims(sound: Example) -> Iterator[Example]:
    """Minor details may go."""
    if (text := _DETAIL.sub("", sound.block.rewrite)) != sound.block.rewrite and len(text.split()) > 5:
        yield sound.rewritten(text)


def flips(sound: Example) -> Iterator[Example]:
    """Another modal or conjunction, and two names, numbers or qualities that change places."""
    text = sound.block.rewrite
    for cue, old, new in _FLIPS:
        if re.search(cue, sound.block.source) and len(re.findall(old, text)) == 1:
            yield sound.falsified(re.sub(old, new, text))
    for tag in ("PROPN", "NUM", "ADJ"):
        tokens = [word.token for word in _content(text) if word.token.upos == tag]
        if len(tokens) == 2 and all(token.text in sound.block.source for token in tokens):
            one, other = tokens
            between = text[one.end : other.start]
            if len(between.split()) > 2 and one.text != other.text and one.start:
                yield sound.falsified(text[: one.start] + other.text + between + one.text + text[other.end :])


def intrusions(sound: Example, other: str, chance: random.Random) -> Iterator[Example]:
    """A word or a sentence from `other`, a rewrite of another paragraph on the same subject."""
    text, known = sound.block.rewrite, read(sound.source).stems
    strange = [word.token for word in _content(other) if word.stem not in known]
    for token in (word.token for word in _content(text) if word.stem not in known and word.token.start):
        if like := [new.text for new in strange if new.xpos == token.xpos and new.lemma != token.lemma]:
            yield sound.falsified(text[: token.start] + chance.choice(like) + text[token.end :])
    for sentence in read(other).sentences:
        is_new = sum(sentence.start <= token.start < sentence.end for token in strange) > 1
        if is_new and len(sentence.tokens) < 14:
            yield sound.falsified(f"{text} {sentence.text}")


def with_derived(
    paragraphs: list[Paragraph], shares: Sequence[float], chance: random.Random
) -> list[Versions]:
    """Every block, and for those shares of the sound ones an omission, a trim, a flip and an intrusion."""
    blocks = []
    for paragraph, neighbour in zip(paragraphs, [*paragraphs[1:], paragraphs[0]], strict=True):
        for versions in paragraph:
            first = versions[0]
            kinds = (
                omissions(first),
                trims(first),
                flips(first),
                intrusions(first, neighbour[0][0].rewrite, chance),
            )
            drawn = [list(kind) for kind, share in zip(kinds, shares, strict=True) if chance.random() < share]
            is_sound = not (first.false or first.omits)
            blocks.append(versions + [chance.choice(options) for options in drawn if options and is_sound])
    return blocks


def misaligned(paragraph: Paragraph, chance: random.Random) -> Iterator[Versions]:
    """Two sound blocks, after a sentence of one has been aligned with the other."""
    for (one, *_), (other, *_) in pairwise(paragraph):
        first, second = split_sentences(one.block.rewrite), split_sentences(other.block.rewrite)
        cuts = [cut for cut in (len(first) - 1, len(first) + 1) if 0 < cut < len(first + second)]
        if cuts:
            cut, sentences = chance.choice(cuts), first + second
            for example, part in ((one, sentences[:cut]), (other, sentences[cut:])):
                yield [replace(example, block=replace(example.block, rewrite=" ".join(part)))]


def whole_sentences(paragraph: Paragraph, chance: random.Random) -> Iterator[Versions]:
    """Two sound blocks as one, and that with one of them missing from the source or from the rewrite.

    The first gives an invented statement that keeps to the subject, which no other paragraph could supply.
    """
    if len(paragraph) < 2:
        return
    one, other = (versions[0] for versions in chance.choice(list(pairwise(paragraph))))
    source, rewrite = f"{one.block.source} {other.block.source}", f"{one.block.rewrite} {other.block.rewrite}"
    both = replace(one, block=Block(0, 2, source, rewrite))
    kept, gone = (example.block for example in chance.sample([one, other], 2))
    invented = replace(
        both,
        block=Block(0, 1, kept.source, rewrite),
        source=both.source.replace(gone.source, ""),
        false=True,
        wrong=spans(rewrite, [gone.rewrite]),
    )
    dropped = both.rewritten(kept.rewrite, omits=True, lost=spans(source, [gone.source]))
    yield [invented, *([both, dropped] if chance.random() < 0.3 else [])]
