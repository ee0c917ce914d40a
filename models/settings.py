"""Settings of the level classifier and the meaning scorer."""

from ..rules.section import Section

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


class ClassifierSettings(Section):
    models: tuple[str, ...] = ()
    """Hugging Face sequence classifiers. Empty means the built-in classifier."""


class MeaningSettings(Section):
    model: str = MINILM
    """Any sentence-transformers model, by name or folder."""
    entailment: str = "cross-encoder/nli-deberta-v3-xsmall"
    """Any Hugging Face classifier with the labels entailment, neutral and contradiction."""
