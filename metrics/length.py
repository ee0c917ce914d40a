"""How long the outputs are, over the whole corpus."""

from statistics import fmean

from .metric import Metric, Sample, Statistics
from .tokens import Tokenizer, composed, tokens


def length_ratio(tokenizer: Tokenizer) -> Metric:
    def lengths(sample: Sample) -> tuple[float, float]:
        output, *references = (
            len(tokens(text, tokenizer)) for text in (sample.simplified, *sample.references)
        )
        return output, fmean(references)

    return Metric(f"output/reference tokens|tok:{tokenizer}", lambda rows: list(map(lengths, rows)), _ratio)


def compression() -> Metric:
    def lengths(sample: Sample) -> tuple[float, float]:
        return len(composed(sample.simplified)), len(composed(sample.original))

    return Metric("output/source characters", lambda rows: list(map(lengths, rows)), _ratio)


def _ratio(totals: Statistics, rows: float) -> list[float]:
    return [totals[0] / max(totals[1], 1)]
