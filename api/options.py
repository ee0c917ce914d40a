"""The keyword arguments that stand for the command line's flags."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypedDict

from .jobs.settings import FLAGS
from .rules.levels import Level

Target = str | Level | Sequence[str | Level] | None
"""A level such as "B1", or several. None leaves it to each row's `target_cefr`."""


class Options(TypedDict, total=False):
    preset: Literal["cpu", "gpu"]
    config: str | PathLike[str] | Mapping[str, Any]
    """A YAML file of settings, or what it would hold."""
    method: str
    max_rounds: int
    accept: Literal["at-most", "exact"]
    keep: Sequence[str]
    word_list: str
    classifier: Sequence[str]
    model: str
    endpoint: str
    ray: str
    text_column: str
    id_column: str
    simplified_column: str


class RunOptions(Options, total=False):
    trace: bool
    max_gpus: int
    max_hours: float
    max_tokens: int
    shard_size: int
    limit: int
    rows: Literal["line", "paragraph", "file"]
    encoding: str


def flags_and_config(
    options: Mapping[str, Any], known: type, target: Target
) -> tuple[dict[str, Any], Path | Mapping[str, Any] | None]:
    if unknown := options.keys() - known.__annotations__.keys():
        raise TypeError(f"{min(unknown)!r} is not an option; use one of {', '.join(known.__annotations__)}")
    flags = {name: value for name, value in options.items() if name in FLAGS}
    config = options.get("config")
    return (
        flags | {"target": [target] if isinstance(target, Level) else target},
        Path(config) if isinstance(config, str | PathLike) else config,
    )
