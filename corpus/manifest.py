"""What a run was asked to do, so that a resume can tell whether it is asked the same."""

import json
from importlib.metadata import version
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..rules.errors import UsageError
from .settings import RowUnit

FORMAT_VERSION = 2


class PlannedFile(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    fingerprint: str
    rows: int
    """How many of its rows are in the run."""
    complete: bool
    """False if the row limit was reached before its end was seen."""
    encoding: str | None = None
    row_unit: RowUnit | None = None


class Retry(BaseModel):
    """The settings with which failed rows were done again."""

    model_config = ConfigDict(frozen=True)

    generation: int
    settings: dict[str, Any]
    identity: dict[str, Any]
    models: dict[str, str]


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: int = FORMAT_VERSION
    levelmill_version: str = Field(default_factory=lambda: version("levelmill"))
    command: str
    settings: dict[str, Any]
    identity: dict[str, Any]
    """The settings that decide the results, and so may not change on a resume."""
    models: dict[str, str] = {}
    inputs: list[PlannedFile] = []
    retries: list[Retry] = []

    @classmethod
    def parse(cls, content: bytes, url: str) -> Self:
        try:
            fields = json.loads(content)
            if fields["format_version"] > FORMAT_VERSION:
                raise UsageError(
                    f"{url} was written by a newer levelmill (run format {fields['format_version']}, "
                    f"this one reads {FORMAT_VERSION}); upgrade levelmill"
                )
            return cls.model_validate(fields)
        except (ValueError, ValidationError, KeyError, TypeError):
            raise UsageError(f"{url} is not a levelmill run: its manifest.json is not ours") from None

    @property
    def outdated(self) -> bool:
        """Its rows have no risk. The first pass of `pairs` has no such rows."""
        return self.format_version < FORMAT_VERSION and self.command in ("simplify", "pairs")

    def encode(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"

    def changes(self, wanted: Self) -> list[str]:
        if wanted.command != self.command:
            return [describe_change("the command", self.command, wanted.command)]
        old, new = self.identity, wanted.identity
        return [change for key in old | new for change in _changes(key, old.get(key), new.get(key))]


def describe_change(name: str, old: object, new: object) -> str:
    return f"{name} was {_show(old)} and is now {_show(new)}"


def _changes(name: str, old: object, new: object) -> list[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        return [
            change for key in old | new for change in _changes(f"{name}.{key}", old.get(key), new.get(key))
        ]
    return [] if old == new else [describe_change(name, old, new)]


def _show(value: object) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)
