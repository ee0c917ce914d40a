"""Changes to a sentence. Every rule gives edits to the same analysis, so that rules combine."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ..tokens import Sentence


@dataclass(frozen=True, slots=True)
class Edit:
    start: int
    end: int
    """Offsets into the analysed text, like a token's."""
    text: str = ""
    opens_sentence: bool = False
    """Whether what follows the edit now needs a capital."""

    def overlaps(self, other: "Edit") -> bool:
        return self.start < other.end and other.start < self.end


def compatible(edits: Iterable[Edit]) -> list[Edit]:
    """Of two edits that overlap, the one given first."""
    kept: list[Edit] = []
    for edit in edits:
        if not any(edit.overlaps(other) for other in kept):
            kept.append(edit)
    return kept


def apply(sentence: Sentence, edits: Iterable[Edit]) -> str:
    pieces, at, opening = [], sentence.start, False
    for edit in [*sorted(compatible(edits), key=lambda edit: edit.start), Edit(sentence.end, sentence.end)]:
        piece = written(sentence, at, edit.start) + edit.text
        pieces.append(capitalised(piece) if opening else piece)
        at, opening = edit.end, edit.opens_sentence or (opening and not piece)
    return "".join(pieces)


def written(sentence: Sentence, start: int, end: int) -> str:
    return sentence.text[start - sentence.start : end - sentence.start]


def capitalised(text: str) -> str:
    """A word with capitals of its own, such as "iPhone", is left as it is."""
    return text[:1].upper() + text[1:] if re.match(r"[a-z]+(?![^\W_])", text) else text
