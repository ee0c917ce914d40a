"""The flags of `simplify`, declared once for every command that takes them."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from . import options

Command = TypeVar("Command", bound=Callable[..., None])

JOB_FLAGS = {
    "target": options.Target,
    "method": options.Method,
    "max_rounds": options.MaxRounds,
    "accept": options.Accept,
    "keep": options.Keep,
    "word_list": options.WordList,
    "classifier": options.Classifier,
    "preset": options.Preset,
    "config": options.Config,
    "model": options.Model,
    "endpoint": options.Endpoint,
    "ray": options.Ray,
    "limit": options.Limit,
    "text_column": options.TextColumn,
    "id_column": options.IdColumn,
    "rows": options.Rows,
    "encoding": options.Encoding,
}
RUN_FLAGS = {
    "trace": options.Trace,
    "max_gpus": options.MaxGpus,
    "max_hours": options.MaxHours,
    "max_tokens": options.MaxTokens,
    "shard_size": options.ShardSize,
}
"""These bear only on a run that is stored."""


def taking(flags: dict[str, Any]) -> Callable[[Command], Command]:
    """Shows typer a command's `**flags` as these flags, each None unless it is given."""

    def extend(command: Command) -> Command:
        signature = inspect.signature(command)
        *own, _ = signature.parameters.values()
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)
            for name, flag in flags.items()
        ]
        command.__signature__ = signature.replace(parameters=[*own, *added])  # type: ignore[attr-defined]
        return command

    return extend
