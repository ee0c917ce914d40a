"""Which analyser and word list the lexical pool uses."""

from ..rules.section import Section


class LexicalSettings(Section):
    word_list: str | None = None
