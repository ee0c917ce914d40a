"""The methods that `--method` can name."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..rules.errors import UsageError
from .item import Item, Verdict
from .ladder import ladder
from .prompt import prompt
from .tools import Role, Tools


@dataclass(frozen=True, slots=True)
class Method:
    simplify: Callable[[Item, Tools], Awaitable[Verdict]]
    roles: tuple[Role, ...] = (Role.WRITER,)
    """The language models that it calls."""


METHODS = {
    "ladder": Method(ladder),
    "prompt": Method(prompt),
}


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise UsageError(f"--method: {name!r} is not one of {', '.join(METHODS)}")
    return METHODS[name]
