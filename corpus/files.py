"""A file, and what it can be read from: a folder, an S3 bucket or the Hub."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import BinaryIO, Protocol, Self

from ..rules.errors import UsageError

S3 = "s3://"
_PRELOAD_BYTES = 8 * 2**20


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    size: int
    etag: str | None = None


class Origin(Protocol):
    """Names are relative, with `/` between folders. Reading a missing one raises FileNotFoundError."""

    @property
    def url(self) -> str: ...

    def list(self, folder: str = "", enter: Callable[[str], bool] = bool) -> Iterator[Entry]:
        """Every file that is not hidden, in no set order. Folders that `enter` refuses may be passed over."""

    def find(self, name: str) -> Entry | None: ...

    def fingerprint(self, entry: Entry) -> str:
        """Changes with the content, and not with the file's dates or path."""

    def read(self, name: str) -> bytes: ...

    def open(self, name: str) -> BinaryIO:
        """A buffered, seekable stream."""


@dataclass(frozen=True)
class InputFile:
    name: str
    """An object's URL, or a file's path below the folder that all local inputs share."""
    place: Origin
    entry: Entry
    content: bytes | None = field(default=None, repr=False, compare=False)
    listed: bool = False
    """It was found in a folder, and not by its name or a glob."""

    @property
    def url(self) -> str:
        return f"{self.place.url}/{self.entry.name}"

    @cached_property
    def fingerprint(self) -> str:
        try:
            return self.place.fingerprint(self.entry)
        except FileNotFoundError:
            raise self._removed() from None

    def preloaded(self) -> Self:
        """Readers open a file several times, which for a small object should cost one request in all."""
        if self.content is not None or self.entry.size > _PRELOAD_BYTES:
            return self
        try:
            return replace(self, content=self.place.read(self.entry.name))
        except FileNotFoundError:
            raise self._removed() from None

    def open(self) -> BinaryIO:
        if self.content is not None:
            return io.BytesIO(self.content)
        try:
            return self.place.open(self.entry.name)
        except FileNotFoundError:
            raise self._removed() from None

    def renamed(self, name: str) -> Self:
        return self if name == self.name else replace(self, name=name)

    def _removed(self) -> UsageError:
        return UsageError(f"{self.url} was removed while the input was being read")


def is_hidden(name: str) -> bool:
    return name.startswith(".") or "/." in name
