"""How input files are read."""

import codecs
from typing import Literal

from pydantic import PositiveInt, field_validator

from ..rules.section import Section

RowUnit = Literal["line", "paragraph", "file"]


class ReadSettings(Section):
    """A setting left at None is worked out for each file."""

    text_column: str | None = None
    id_column: str | None = None
    simplified_column: str | None = None
    """For `check` alone: the column that holds each row's rewrite."""
    rows: RowUnit | None = None
    """What a row of a plain text file is."""
    encoding: str | None = None
    limit: PositiveInt | None = None
    """The most rows to read, over all files."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            "".encode(name)
        except LookupError:
            raise ValueError(f"{name!r} is not a text encoding; try utf-8, cp1252 or mac-roman") from None
        return codecs.lookup(name).name
