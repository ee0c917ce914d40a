"""Which analyser and word list the lexical pool uses."""

import os
from typing import Any, Literal

from pydantic import field_serializer, field_validator

from ..rules.section import Section


class LexicalSettings(Section):
    analyser: Literal["light", "stanza"] = "light"
    stanza_folder: str | None = None
    """Where Stanza's models are. Nothing is downloaded into it. None means Stanza's own cache."""
    stanza_package: str = "default"
    word_list: Any = None
    """Given as a file's path or URL, and held as its `WordTable`, so that workers need no file."""

    @field_validator("word_list")
    @classmethod
    def _read(cls, given: object) -> object:
        if given is None:
            return None
        from ..corpus.word_lists import WordTable, read_word_list

        if isinstance(given, str | os.PathLike):
            return read_word_list(os.fspath(given))
        if not isinstance(given, WordTable):
            raise ValueError("give the path of a file")
        return given

    @field_serializer("word_list", when_used="json-unless-none")
    def _name_and_digest(self, table: object) -> str:
        """What the manifest records, and so what a resume compares."""
        return str(table)
