"""A row as it is read."""

from dataclasses import dataclass

from ..rules.levels import Level
from ..rules.outcomes import Reason


@dataclass(frozen=True, slots=True)
class Record:
    source_file: str
    source_row: int
    """The row's position in its file, from 1."""
    id: str
    text: str | None
    extra: str = "{}"
    """The input's other columns, as a JSON object."""
    target: Level | None = None
    max_rounds: int | None = None
    unusable: Reason | None = None
    """Why the row must be skipped. `text` then holds whatever could be read of it."""
    rewrite: str | None = None
    """What the row brings for `check` to judge."""

    @property
    def characters(self) -> int:
        return max(len(self.text or ""), len(self.rewrite or ""))
