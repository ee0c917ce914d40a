"""The lexical pool's work, a batch at a time."""

from ..models.lexical_settings import LexicalSettings
from ..rules.analyser import analyse
from ..rules.guards import find_fault
from ..rules.outcomes import Fault
from ..rules.tokens import Sentence
from ..rules.words import Vocabulary, default_word_list, grade


class Lexical:
    def __init__(self, settings: LexicalSettings) -> None:
        self._words = default_word_list()

    def analyse(self, batch: list[tuple[str]]) -> list[tuple[Sentence, ...]]:
        return [analyse(text) for (text,) in batch]

    def parse(self, batch: list[tuple[str]]) -> list[tuple[Sentence, ...]]:
        return self.analyse(batch)

    def vocabulary(self, batch: list[tuple[str]]) -> list[Vocabulary]:
        return [grade(sentences, self._words) for sentences in self.analyse(batch)]

    def guard(self, batch: list[tuple[str, str, tuple[str, ...]]]) -> list[Fault | None]:
        return [find_fault(source, rewrite, keep) for source, rewrite, keep in batch]
