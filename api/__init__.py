"""Rewrite large corpora to a CEFR reading level, with every rewrite checked."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .methods.asking import ask, room_for
    from .methods.catalogue import Method
    from .methods.item import Draft, Item, Rejection, Verdict
    from .methods.tools import Role, Tools
    from .methods.verdict import best, judge, judge_reply, on_target, reject
    from .mill import Mill, check, check_files, simplify, simplify_files
    from .models.engines.interface import Message
    from .results import Result, Results, open_run
    from .rules.errors import Outage, UsageError
    from .rules.levels import Level
    from .rules.outcomes import Reason, Status

__all__ = [
    "Draft", "Item", "Level", "Message", "Method", "Mill", "Outage", "Reason", "Rejection", "Result",
    "Results", "Role", "Status", "Tools", "UsageError", "Verdict", "ask", "best", "check",
    "check_files", "judge", "judge_reply", "on_target", "open_run", "reject", "room_for", "simplify",
    "simplify_files",
]  # fmt: skip

# Each is imported at first use, since the command line passes through this module too.
_MODULES = {
    ".methods.asking": ("ask", "room_for"),
    ".methods.catalogue": ("Method",),
    ".methods.item": ("Draft", "Item", "Rejection", "Verdict"),
    ".methods.tools": ("Role", "Tools"),
    ".methods.verdict": ("best", "judge", "judge_reply", "on_target", "reject"),
    ".mill": ("Mill", "check", "check_files", "simplify", "simplify_files"),
    ".models.engines.interface": ("Message",),
    ".results": ("Result", "Results", "open_run"),
    ".rules.errors": ("Outage", "UsageError"),
    ".rules.levels": ("Level",),
    ".rules.outcomes": ("Reason", "Status"),
}

if not TYPE_CHECKING:  # a type checker would take every misspelt name for valid

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(module, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
