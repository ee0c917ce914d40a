"""Settings of the level classifier and the meaning scorer."""

from typing import Literal

from pydantic import Field

from ..rules.section import Section

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ENTAILMENT = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
TSAR_MODELS = (
    "AbdullahBarayan/ModernBERT-base-doc_en-Cefr",
    "AbdullahBarayan/ModernBERT-base-doc_sent_en-Cefr",
    "AbdullahBarayan/ModernBERT-base-reference_AllLang2-Cefr2",
)
"""The official classifiers of the TSAR 2025 shared task."""


class ClassifierSettings(Section):
    models: tuple[str, ...] = ()
    """Hugging Face sequence classifiers. Empty means the built-in classifier."""
    rule: Literal["official", "majority"] = "official"
    dtype: Literal["auto", "float32", "bfloat16"] = "auto"
    """`auto` is bfloat16 on a GPU that has it, and otherwise float32."""
    window: int | None = Field(default=None, ge=16)
    """The most tokens read at a time. None means each model's own limit."""


class MeaningSettings(Section):
    model: str = MINILM
    """Any sentence-transformers model, by name or folder."""
    entailment: str = ENTAILMENT
    """The model that the checker is fitted on, or a folder with a copy of it."""
