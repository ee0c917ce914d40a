"""What CSV files and spreadsheets share: a header, perhaps under a title, and then rows of cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...rules.outcomes import Reason
from ..settings import ReadSettings
from .rows import Row, byte_fault, find_columns

HEADER_SEARCH_ROWS = 30


@dataclass(frozen=True, slots=True)
class Header:
    position: int
    names: tuple[str, ...]
    named: int
    """How many of its cells are not blank."""
    has_text: bool

    @property
    def rank(self) -> tuple[bool, int]:
        return self.has_text, self.named

    def row(self, cells: Sequence[object]) -> Row:
        values = dict(zip(self.names, [*cells, *[None] * (len(self.names) - len(cells))], strict=False))
        for number, name in enumerate(self.names, 1):
            if name == _unnamed(number) and not is_filled(values[name]):
                del values[name]
        surplus = {
            _unnamed(number): cell
            for number, cell in enumerate(cells[len(self.names) :], len(self.names) + 1)
            if is_filled(cell)
        }
        # Cells beyond the header usually mean an unquoted separator, so the text is only part of itself.
        fault = byte_fault("".join(cell for cell in cells if isinstance(cell, str)))
        return Row(surplus | values if surplus else values, fault or (Reason.BROKEN_ROW if surplus else None))


def find_header(rows: Iterable[Sequence[object]], settings: ReadSettings) -> Header | None:
    """The first row that names the text column and is wider than all above it; failing that, the widest.

    Width keeps a data cell that happens to say "text" from passing for a header.
    """
    widest = None
    for position, cells in enumerate(rows):
        named = sum(map(is_filled, cells))
        if not named:
            continue
        names = _names(cells)
        has_text = find_columns(names, settings.text_column, settings.id_column).text is not None
        width = widest.named if widest else 0
        if has_text and (named > width or width == 1):
            return Header(position, names, named, has_text)
        if named > width:
            widest = Header(position, names, named, has_text)
    return widest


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
