"""Stanza's English pipeline, a batch at a time."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..rules.errors import UsageError
from ..rules.tokens import Sentence
from .lexical_settings import LexicalSettings
from .stanza_analyser import sentences_of

_TAGGING = "tokenize,mwt,pos,lemma"
_PARSING = f"{_TAGGING},depparse"


class StanzaAnalyser:
    def __init__(self, settings: LexicalSettings, device: str = "cpu") -> None:
        try:
            import stanza
        except ImportError:
            raise UsageError(
                "Stanza is not installed. Install levelmill's `stanza` extra, or set lexical.analyser: light."
            ) from None
        folder = Path(settings.stanza_folder or stanza.resources.common.DEFAULT_MODEL_DIR).expanduser()
        try:
            self._pipeline = _load(folder, settings, device)
        except Exception as error:
            cause = type(error).__name__ + ": " + str(error).strip().partition("\n")[0][:160].rstrip(".")
            raise UsageError(
                f"Cannot load Stanza's English models in {folder} ({cause}). Copy them from a machine that "
                'has run stanza.download("en") and set lexical.stanza_folder, or set lexical.analyser: light.'
            ) from error

    def analyse(self, texts: Sequence[str], parse: bool = False) -> list[tuple[Sentence, ...]]:
        distinct = [text for text in dict.fromkeys(texts) if text.strip()]
        documents = self._pipeline.bulk_process(distinct, processors=_PARSING if parse else _TAGGING)
        analysed = dict(zip(distinct, map(sentences_of, documents), strict=True))
        return [analysed.get(text, ()) for text in texts]


def _load(folder: Path, settings: LexicalSettings, device: str) -> Any:
    """Left to itself, Stanza asks its server for updates at every start."""
    import stanza

    def pipeline(download: str | None) -> Any:
        loaded = stanza.Pipeline(
            "en",
            str(folder),
            package=settings.stanza_package,
            processors=_PARSING,
            download_method=download,
            device=device,
            logging_level="ERROR",
        )
        # It passes over a processor that the package lacks, with only a warning.
        if missing := {"tokenize", "pos", "lemma", "depparse"} - loaded.processors.keys():
            raise ValueError(f"the package {settings.stanza_package!r} has no {min(missing)} model")
        return loaded

    if settings.stanza_folder:
        return pipeline(None)
    with suppress(FileNotFoundError):
        return pipeline(None)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".levelmill.lock"):
        return pipeline("reuse_resources")
