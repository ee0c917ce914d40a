"""Every metric by name, and the model behind it. A stand-in scorer has a name of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from ...metrics.bertscore import bertscore
from ...metrics.bleu import bleu
from ...metrics.length import compression, length_ratio
from ...metrics.levels import level_match
from ...metrics.metric import Metric, Sample
from ...metrics.rouge import rouge
from ...metrics.sari import sari
from ...metrics.similarity import PairScorer, against_original, against_references
from ...metrics.tokens import Tokenizer
from ...models import settings as models
from ...models.cefr import load_classifier
from ...models.hub import revision_of
from ...rules.errors import UsageError
from ...rules.levels import Level

if TYPE_CHECKING:
    from ...models.meaningbert import MeaningBert

Language = Literal["en", "kk"]

MEANINGBERT = "davebulaval/MeaningBERT"
# The model and layer that the bert-score package takes for each language.
BERTSCORE = {"en": ("FacebookAI/roberta-large", 17), "kk": ("google-bert/bert-base-multilingual-cased", 9)}
_DEFAULTS = {
    "en": "sari,bleu,rouge,length-ratio,compression,builtin,cosine",
    "kk": "sari,bleu,rouge,bertscore-p,bertscore-r,bertscore-f1,length-ratio",
}
_ENGLISH_ONLY = ("builtin", "tsar", "meaningbert", "cosine")
_OWN_MODEL = {"classifier": "--classifier", "custom-bertscore": "--bertscore-model"}


class Need(StrEnum):
    REFERENCES = "a reference"
    TARGET = "a target_cefr"
    SOURCE = "a source text"

    def met_by(self, sample: Sample) -> bool:
        if self == Need.TARGET:
            return sample.target is not None
        return self == Need.SOURCE or bool(sample.references)


@dataclass(frozen=True, slots=True)
class Scoring:
    language: Language = "en"
    metrics: str | None = None
    tokenizer: Tokenizer | None = None
    classifier: tuple[str, ...] = ()
    bertscore_model: str | None = None
    bertscore_layer: int | None = None
    device: str = "cpu"
    seed: int = 0


class Scorers:
    """Each model is loaded when a metric first asks for it, and once."""

    def __init__(self, scoring: Scoring) -> None:
        self._scoring = scoring
        self.tokenizer: Tokenizer = scoring.tokenizer or ("13a" if scoring.language == "en" else "intl")
        self.source_rater: tuple[Callable[[Sequence[str]], list[Level]], str] | None = None
        """The first classifier that was loaded. It also rates the sources, for the breakdown by gap."""
        self.meaningbert_model: MeaningBert | None = None

    def levels(self, kind: str) -> Metric:
        names = {"builtin": (), "classifier": self._scoring.classifier}.get(kind)
        if names is None:
            names = models.TSAR_MODELS
            for name in names:
                revision_of(name, "--metrics (`builtin` needs no such model)")
        rule = {"rule": "official"} if names else {}
        settings = models.ClassifierSettings.model_validate({"models": names, **rule})
        classifier = load_classifier(settings, self._scoring.device)

        def classify(texts: Sequence[str]) -> list[Level]:
            return [rating.level for rating in classifier.rate(texts)]

        signature = f"{'+'.join(names) or 'builtin'}@{classifier.revision[:12]}"
        self.source_rater = self.source_rater or (classify, signature)
        return level_match(classify, signature + ("|rule:official" if len(names) > 1 else ""))

    @cached_property
    def cosine(self) -> tuple[PairScorer, str]:
        from ...models.meaning import MeaningScorer

        scorer = MeaningScorer(models.MeaningSettings(), self._scoring.device)
        return _one_score(scorer.score), f"{models.MINILM}@{scorer.revision[:12]}|{self._scoring.device}"

    @cached_property
    def meaningbert(self) -> tuple[PairScorer, str]:
        revision_of(MEANINGBERT, "--metrics (`cosine` needs no such model)")
        from ...models.meaningbert import MeaningBert

        self.meaningbert_model = scorer = MeaningBert(MEANINGBERT, self._scoring.device)
        return _one_score(scorer.score), f"{MEANINGBERT}@{scorer.revision[:12]}"

    @cached_property
    def bertscore(self) -> tuple[PairScorer, str]:
        return self._bertscore(*BERTSCORE[self._scoring.language])

    @cached_property
    def custom_bertscore(self) -> tuple[PairScorer, str]:
        return self._bertscore(str(self._scoring.bertscore_model), self._scoring.bertscore_layer)

    def _bertscore(self, name: str, layer: int | None) -> tuple[PairScorer, str]:
        from ...models.token_encoder import TokenEncoder

        encoder = TokenEncoder(name, layer, self._scoring.device)
        return bertscore(
            encoder.embed
        ), f"{name}@{encoder.revision[:12]}|layer:{encoder.layer}|idf:no|rescale:no"


def _one_score(score: Callable[[Sequence[tuple[str, str]]], Sequence[float]]) -> PairScorer:
    return lambda pairs: [[value] for value in score(pairs)]


def _f1_against_original(score: PairScorer, signature: str) -> Metric:
    return against_original(lambda pairs: [row[2:] for row in score(pairs)], signature)


@dataclass(frozen=True, slots=True)
class Family:
    """Scores that come from the same statistics. Each is named by the group and its own ending."""

    group: str
    endings: tuple[str, ...]
    need: Need
    load: Callable[[Scorers], Metric]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.group}-{ending}" for ending in self.endings) or (self.group,)


_LEVEL, _MATCH = ("rmse", "f1", "adjacent"), ("p", "r", "f1")
FAMILIES = (
    Family("tsar", _LEVEL, Need.TARGET, lambda s: s.levels("tsar")),
    Family("classifier", _LEVEL, Need.TARGET, lambda s: s.levels("classifier")),
    Family("builtin", _LEVEL, Need.TARGET, lambda s: s.levels("builtin")),
    Family("meaningbert", ("orig",), Need.SOURCE, lambda s: against_original(*s.meaningbert)),
    Family("meaningbert", ("ref",), Need.REFERENCES, lambda s: against_references(*s.meaningbert)),
    Family("cosine", ("orig",), Need.SOURCE, lambda s: against_original(*s.cosine)),
    Family("cosine", ("ref",), Need.REFERENCES, lambda s: against_references(*s.cosine)),
    Family("sari", (), Need.REFERENCES, lambda s: sari(s.tokenizer)),
    Family("bleu", (), Need.REFERENCES, lambda s: bleu(s.tokenizer)),
    Family("rouge", ("1", "2", "l"), Need.REFERENCES, lambda s: rouge()),
    Family("bertscore", _MATCH, Need.REFERENCES, lambda s: against_references(*s.bertscore)),
    Family("bertscore", ("orig",), Need.SOURCE, lambda s: _f1_against_original(*s.bertscore)),
    Family("custom-bertscore", _MATCH, Need.REFERENCES, lambda s: against_references(*s.custom_bertscore)),
    Family("custom-bertscore", ("orig",), Need.SOURCE, lambda s: _f1_against_original(*s.custom_bertscore)),
    Family("length-ratio", (), Need.REFERENCES, lambda s: length_ratio(s.tokenizer)),
    Family("compression", (), Need.SOURCE, lambda s: compression()),
)


def choose_metrics(scoring: Scoring, available: set[Need]) -> set[str]:
    """A default that the rows cannot support is left out; a metric that was asked for is an error."""
    own = {"classifier": scoring.classifier, "custom-bertscore": scoring.bertscore_model}
    if scoring.bertscore_layer and not scoring.bertscore_model:
        raise UsageError("--bertscore-layer needs --bertscore-model")
    asked = [word.strip().lower() for word in (scoring.metrics or "").split(",") if word.strip()]
    chosen: set[str] = set()
    for word in asked or _defaults(scoring):
        found = {name: each for each in FAMILIES for name in each.names if word in (name, each.group)}
        if not found:
            groups = ", ".join(dict.fromkeys(family.group for family in FAMILIES))
            raise UsageError(f"--metrics: {word!r} is not a metric; use {groups} (see docs/evaluate.md)")
        family = next(iter(found.values()))
        if not own.get(family.group, True):
            raise UsageError(f"--metrics {word} needs {_OWN_MODEL[family.group]}")
        if scoring.language != "en" and family.group in _ENGLISH_ONLY:
            raise UsageError(f"--metrics: {word} scores English only, not --language {scoring.language}")
        usable = {name for name, each in found.items() if each.need in available}
        if asked and not usable:
            raise UsageError(f"--metrics {word} needs rows with {family.need}; add the column or give --gold")
        chosen |= usable
    for group, flag in _OWN_MODEL.items():
        if own[group] and not any(name.startswith(group) for name in chosen):
            raise UsageError(
                f"{flag} would score nothing: its metrics are named {group}; ask for them in --metrics"
            )
    return chosen or {"compression"}


def _defaults(scoring: Scoring) -> list[str]:
    words = _DEFAULTS[scoring.language].split(",")
    if scoring.bertscore_model:
        words = [*(word for word in words if not word.startswith("bertscore")), "custom-bertscore"]
    return [*words, "classifier"] if scoring.classifier else words
