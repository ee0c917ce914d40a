"""Scorers with no model, which tell the rows of `corpus` from their rewrites."""

from levelmill.rules.blocks import Check
from levelmill.rules.levels import Level, Rating


class Scorers:
    def level(self, batch):
        return [Rating(level := Level.C1 if "Although" in text else Level.B1, level) for (text,) in batch]

    def meaning(self, batch):
        return [0.9] * len(batch)

    def check(self, batch):
        return [Check(0.0, ())] * len(batch)
