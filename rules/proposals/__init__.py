"""Splitting a sentence with a small model's help: where it may write, and which of its words are taken."""

from .audit import take_splits
from .stops import openings_for_split

__all__ = ["openings_for_split", "take_splits"]
