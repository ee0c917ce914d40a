"""The lexical pool's work, a batch at a time."""

from ..models.lexical_settings import LexicalSettings
from ..models.stanza_pipeline import StanzaAnalyser
from ..rules.analyser import analyse
from ..rules.guards import find_fault
from ..rules.outcomes import Fault
from ..rules.tokens import Sentence
from ..rules.words import OwnWordList, Vocabulary, default_word_list, grade


class Lexical:
    def __init__(self, settings: LexicalSettings, device: str = "cpu") -> None:
        self._words = OwnWordList(settings.word_list.levels) if settings.word_list else default_word_list()
        self._stanza = StanzaAnalyser(settings, device) if settings.analyser == "stanza" else None

    def analyse(self, batch: list[tuple[str]]) -> list[tuple[Sentence, ...]]:
        return self._sentences(batch, parse=False)

    def parse(self, batch: list[tuple[str]]) -> list[tuple[Sentence, ...]]:
        """With trees, unless the analyser is the light one: see `Sentence.is_parsed`."""
        return self._sentences(batch, parse=True)

    def vocabulary(self, batch: list[tuple[str]]) -> list[Vocabulary]:
        return [grade(sentences, self._words) for sentences in self.analyse(batch)]

    def guard(self, batch: list[tuple[str, str, tuple[str, ...]]]) -> list[Fault | None]:
        return [find_fault(source, rewrite, keep) for source, rewrite, keep in batch]

    def _sentences(self, batch: list[tuple[str]], parse: bool) -> list[tuple[Sentence, ...]]:
        texts = [text for (text,) in batch]
        return self._stanza.analyse(texts, parse) if self._stanza else [analyse(text) for text in texts]
