"""How a CEFR classifier is fine-tuned."""

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from ...rules.section import Section


class ClassifierTraining(Section):
    model: str = "answerdotai/ModernBERT-base"
    label_column: str | None = None
    """None means `label`, `cefr` or `level`."""
    held_out: float = Field(0.2, gt=0, lt=1)
    """The share of documents that are measured and not trained on."""
    sample: PositiveInt | None = None
    """Documents to draw from the input. None means all."""
    window: int = Field(256, ge=16)
    """Tokens. About a paragraph, so that a document's length cannot give its level away."""
    max_windows: PositiveInt | None = None
    """The most windows to draw from one text, held out or not."""
    top_layers: NonNegativeInt | None = None
    """Train the head and only this many layers under it. None means the whole model."""
    epochs: PositiveInt = 3
    batch_size: PositiveInt = 16
    learning_rate: PositiveFloat | None = None
    seed: NonNegativeInt = 0

    @property
    def peak_rate(self) -> float:
        """The usual rate for a whole encoder, or ten times that where most of it is frozen."""
        return self.learning_rate or (5e-5 if self.top_layers is None else 5e-4)
