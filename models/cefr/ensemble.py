"""Several transformer classifiers and a rule that combines them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...rules.levels import Rating
from ..pretrained import has_bfloat16
from ..settings import ClassifierSettings
from .transformer import TransformerClassifier
from .voting import combine


@dataclass(frozen=True)
class Ensemble:
    members: tuple[TransformerClassifier, ...]
    rule: str
    revision: str

    @classmethod
    def load(cls, settings: ClassifierSettings, device: str) -> Self:
        bfloat16 = settings.dtype == "bfloat16" or (settings.dtype == "auto" and has_bfloat16(device))
        members, revisions = zip(
            *(
                TransformerClassifier.load(name, device, settings.window, bfloat16)
                for name in settings.models
            ),
            strict=True,
        )
        return cls(members, settings.rule, hashlib.sha256(" ".join(revisions).encode()).hexdigest()[:40])

    def rate(self, texts: Sequence[str]) -> list[Rating]:
        distinct = list(dict.fromkeys(texts))
        if not distinct:
            return []
        windowers = {member.windower.key: member.windower for member in self.members}
        windows = {key: windower.cut(distinct) for key, windower in windowers.items()}
        by_text = np.stack([member.probabilities(windows[member.windower.key]) for member in self.members], 1)
        ratings = {text: combine(rows, self.rule) for text, rows in zip(distinct, by_text, strict=True)}
        return [ratings[text] for text in texts]
