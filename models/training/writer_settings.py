"""How the two kinds of writer are trained. Defaults are KazSim's (Toleu et al., 2025) unless marked."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from ...rules.section import Section


class LoraTraining(Section):
    model: str
    rank: PositiveInt = 32
    dropout: float = Field(0.1, ge=0, lt=1)
    learning_rate: PositiveFloat = 2e-5
    batch_size: PositiveInt = 8
    """Pairs in one step, over all processes."""
    epochs: PositiveInt = 3
    max_steps: PositiveInt | None = None
    max_length: PositiveInt = 2048
    """Ours. Tokens of prompt and answer together; a longer pair is left out."""
    seed: NonNegativeInt = 0
    micro_batch_size: PositiveInt = 8
    """Ours. Pairs that one process holds at a time. It changes memory, not the step."""
    checkpoint_steps: PositiveInt = 200


class LstmTraining(Section):
    size: Literal["small", "large"] = "small"
    dropout: float = Field(0.3, ge=0, lt=1)
    learning_rate: PositiveFloat = 1e-3
    batch_size: PositiveInt = 128
    teacher_forcing: float = Field(0.5, ge=0, le=1)
    patience: PositiveInt = 20
    """Epochs with no better held-out loss before training stops."""
    epochs: PositiveInt = 200
    """Ours, as a bound."""
    min_count: PositiveInt = 2
    """Ours. Rarer words become the unknown word, which teaches the model what to do with one."""
    max_length: PositiveInt = 256
    """Ours. Words and marks on either side; a longer pair is left out."""
    seed: NonNegativeInt = 0

    @property
    def widths(self) -> tuple[int, int]:
        """Of the embeddings and of the hidden state."""
        return (128, 256) if self.size == "small" else (256, 512)
