"""How much of a text's meaning its rewrite keeps."""

from collections.abc import Sequence

import numpy as np

from .encoder import load_encoder
from .settings import MeaningSettings


class MeaningScorer:
    """The cosine of two texts' embeddings. It sees a changed subject, but not a changed figure."""

    def __init__(self, settings: MeaningSettings, device: str = "cpu") -> None:
        self._encoder = load_encoder(settings.model, device, "meaning.model")
        self.revision = self._encoder.revision

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        if not pairs:
            return []
        vectors = self._encoder.embed([text for pair in pairs for text in pair])
        cosines = (vectors[0::2] * vectors[1::2]).sum(axis=1)
        return [float(cosine) for cosine in np.clip(cosines, -1, 1)]
