"""The request to simplify one Kazakh sentence. Mining, export, training and prediction all use it."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal

from ..methods.prompts import render_prompt
from ..models.engines.interface import Message

Instructions = Literal["kk", "en"]


def kazakh_messages(
    sentence: str, instructions: Instructions = "kk", prompts: Mapping[str, str] = MappingProxyType({})
) -> tuple[Message, ...]:
    """One user turn, since some chat templates refuse a system turn. `prompts` replaces built-in ones."""
    return (Message("user", render_prompt(prompts, f"kazakh-{instructions}", {"sentence": sentence})),)
