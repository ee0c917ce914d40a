"""What CSV files and spreadsheets share: a header, perhaps under a title, and then rows of cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...rules.outcomes import Reason
from ..settings import ReadSettings
from .rows import Row, byte_fault, find_columns

HEADER_SEARCH_ROWS = 30
_TITLE_ROWS = 6


@dataclass(frozen=True, slots=True)
class Header:
    position: int
    names: tuple[str, ...]
    named: int
    """How many of its cells are not blank."""
    has_text: bool

    @property
    def rank(self) -> tuple[bool, bool, int, int]:
        """Orders the headers that different separators make of one file."""
        return self.has_text, self.named > 1, -self.position, self.named

    def row(self, cells: Sequence[object]) -> Row:
        values = dict(zip(self.names, [*cells, *[None] * (len(self.names) - len(cells))], strict=False))
        if self.named < len(self.names):
            for number, name in enumerate(self.names, 1):
                if name == _unnamed(number) and not is_filled(values[name]):
                    del values[name]
        surplus = {
            _unnamed(number): cell
            for number, cell in enumerate(cells[len(self.names) :], len(self.names) + 1)
            if is_filled(cell)
        }
        # Cells beyond the header usually mean an unquoted separator, so the text is only part of itself.
        fault = byte_fault("".join([cell for cell in cells if isinstance(cell, str)]))
        return Row(surplus | values if surplus else values, fault or (Reason.BROKEN_ROW if surplus else None))


def find_header(rows: Iterable[Sequence[object]], settings: ReadSettings) -> Header | None:
    """The first row that names the text column and has only a title above it; else the likeliest row.

    A title is narrower than the header or set off by an empty row. Without that rule, a data cell that
    happens to say "text" would pass for a header.
    """
    best: Header | None = None
    widest, set_off = 1, True
    for position, cells in enumerate(rows):
        named = sum(map(is_filled, cells))
        if named:
            names = _names(cells)
            is_header = named > widest or widest == 1 or set_off
            has_text = find_columns(names, settings.text_column, settings.id_column).text is not None
            header = Header(position, names, named, has_text and is_header)
            if best and best.has_text:  # one cell that says "Text": the header, or a title above it
                return header if header.has_text and named > 1 else best
            if header.has_text and named > 1:
                return header
            if best is None or header.rank > best.rank:
                best = header
        widest, set_off = max(widest, named), not named and position < _TITLE_ROWS
    return best


def is_filled(cell: object) -> bool:
    return cell is not None and not (isinstance(cell, str) and (not cell or cell.isspace()))


def _names(cells: Sequence[object]) -> tuple[str, ...]:
    width = max(number for number, cell in enumerate(cells, 1) if is_filled(cell))
    names: dict[str, None] = {}
    for number, cell in enumerate(cells[:width], 1):
        name = str(cell).strip() if is_filled(cell) else _unnamed(number)
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return tuple(names)


def _unnamed(number: int) -> str:
    return f"column_{number}"
