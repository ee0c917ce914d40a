"""The methods that `--method` can name."""

import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from inspect import iscoroutinefunction
from pathlib import Path
from pkgutil import resolve_name

from ..rules.errors import UsageError
from .ez_scalar import ez_scalar, ez_scalar_lex
from .item import Item, Verdict
from .ladder import ladder
from .mrs import mrs_joint, mrs_rule
from .prompt import prompt
from .saga import saga
from .tools import Role, Tools


@dataclass(frozen=True, slots=True)
class Method:
    simplify: Callable[[Item, Tools], Awaitable[Verdict]]
    roles: tuple[Role, ...] = (Role.WRITER,)
    """The language models that it calls."""


METHODS = {
    "ladder": Method(ladder),
    "prompt": Method(prompt),
    "mrs-rule": Method(mrs_rule, ()),
    "mrs-joint": Method(mrs_joint),
    "saga": Method(saga),
    "ez-scalar": Method(ez_scalar, tuple(Role)),
    "ez-scalar-lex": Method(ez_scalar_lex, tuple(Role)),
}


def find_method(name: str) -> Method:
    if ":" in name:
        return _plugged_in(name)
    if name not in METHODS:
        raise UsageError(f"--method: {name!r} is not one of {', '.join(METHODS)}, nor a `module:function`")
    return METHODS[name]


def _plugged_in(path: str) -> Method:
    # Last, so that a file in the working directory never shadows an installed package.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        found = resolve_name(path)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise UsageError(
            f"--method: cannot load {path} ({error}). Install it, or run from the folder that holds it."
        ) from None
    method = found if isinstance(found, Method) else Method(found)
    if not iscoroutinefunction(method.simplify):
        raise UsageError(f"--method: {path} must be an `async def` of an item and its tools")
    return Method(partial(_judged, path, method), method.roles)


async def _judged(path: str, method: Method, item: Item, tools: Tools) -> Verdict:
    """Only the shared verdict may set a row's status."""
    verdict = await method.simplify(item, tools)
    if verdict not in item.verdicts:
        raise UsageError(f"--method: {path} must return a verdict from `judge`, `judge_reply` or `reject`")
    return verdict
