"""Turning the files, folders and globs on a command line into a list of files."""

import io
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile
from os.path import commonpath
from pathlib import Path
from typing import BinaryIO, Protocol, Self

from ..rules.errors import UsageError
from .places import Entry, locate, open_place

HUB = "hf://"
_PRELOAD_BYTES = 8 * 2**20
_WILDCARD = re.compile(r"[*?[]")
# What Spark, Office and archivers leave beside data.
_BYSTANDER = re.compile(r"(^|/)(_SUCCESS$|_(common_)?metadata$|_temporary/|__MACOSX/|~\$)")

log = logging.getLogger(__name__)


class Origin(Protocol):
    """The half of a `Place` that input needs."""

    @property
    def url(self) -> str: ...

    def list(self, folder: str = "", enter: Callable[[str], bool] = bool) -> Iterator[Entry]: ...

    def find(self, name: str) -> Entry | None: ...

    def fingerprint(self, entry: Entry) -> str: ...

    def read(self, name: str) -> bytes: ...

    def open(self, name: str) -> BinaryIO: ...


@dataclass(frozen=True)
class InputFile:
    name: str
    """An object's URL, or a file's path below the folder that all local inputs share."""
    place: Origin
    entry: Entry
    content: bytes | None = field(default=None, repr=False, compare=False)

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


def find_inputs(patterns: Sequence[str], exclude: str | None = None) -> list[InputFile]:
    """The files that the patterns name, once each, sorted by name. `exclude` is a folder to leave out."""
    excluded = open_place(exclude).url + "/" if exclude else None
    files: dict[str, InputFile] = {}
    for pattern in patterns:
        for file in _expand(pattern, excluded):
            files.setdefault(file.url if _is_remote(file.url) else str(Path(file.url).resolve()), file)
    if not files:
        raise UsageError("no input was given")
    folders = {file.place.url for file in files.values() if not _is_remote(file.url)}
    root = commonpath(list(folders)) if folders else ""
    return sorted(
        (file.renamed(_name(file.url, root)) for file in files.values()), key=lambda file: file.name
    )


def _is_remote(url: str) -> bool:
    return "://" in url


def _name(url: str, root: str) -> str:
    name = url if _is_remote(url) else Path(url).relative_to(root).as_posix()
    return name.encode(errors="backslashreplace").decode()  # a file name need not be valid UTF-8


def _expand(pattern: str, excluded: str | None) -> list[InputFile]:
    from .readers import FORMAT_NAMES, is_readable

    if not pattern:
        raise UsageError("an input's name is empty")
    found = [file for file in _matches(pattern) if not (excluded and file.url.startswith(excluded))]
    if not found:
        raise UsageError(
            f"no input file found at {pattern}" + (" outside the run" if _inside(pattern, excluded) else "")
        )
    readable = [file for file in found if is_readable(file.entry.name)]
    if len(readable) < len(found):
        first = min(file.url for file in found if not is_readable(file.entry.name))
        if not readable:
            raise UsageError(f"cannot read {first}: an input's name must end in {FORMAT_NAMES}")
        log.warning("Left out %d file(s) of no known format, such as %s", len(found) - len(readable), first)
    return readable


def _inside(pattern: str, excluded: str | None) -> bool:
    return (
        excluded is not None
        and not pattern.startswith(HUB)
        and (open_place(pattern).url + "/").startswith(excluded)
    )


def _matches(pattern: str) -> Iterator[InputFile]:
    """A name that exists is taken as it is, even if it has brackets in it."""
    if pattern.startswith(HUB):
        yield from _on_the_hub(pattern)
        return
    remote = _is_remote(pattern)
    if not remote or "/" in pattern.partition("://")[2]:
        place, name = locate(pattern)
        if name and (entry := place.find(name)):
            yield InputFile(name, place, entry)
            return
    wildcard = _WILDCARD.search(pattern)
    if wildcard and (remote or not Path(pattern).is_dir()):
        split = pattern.rfind("/", 0, wildcard.start()) + 1
        place, glob = open_place(pattern[:split] or "."), pattern[split:].rstrip("/").split("/")
    else:
        place, glob = open_place(pattern), []
    if not remote and not Path(place.url).is_dir():
        return
    yield from _fitting(place, glob)


def _on_the_hub(pattern: str) -> Iterator[InputFile]:
    from .hub import open_dataset

    dataset, path = open_dataset(pattern)
    if entry := dataset.find(path):
        return iter([InputFile(path, dataset, entry)])
    return _fitting(dataset, path.split("/") if path else [])


def _fitting(place: Origin, glob: list[str]) -> Iterator[InputFile]:
    for entry in place.list(enter=lambda folder: _may_hold(folder.split("/"), glob)):
        if not _BYSTANDER.search(entry.name) and _fits(entry.name.split("/"), glob):
            yield InputFile(entry.name, place, entry)


def _may_hold(folder: list[str], glob: list[str]) -> bool:
    fixed = takewhile(lambda part: part != "**", glob)
    return all(map(fnmatchcase, folder, fixed))


def _fits(parts: list[str], glob: list[str]) -> bool:
    """Whether the glob matches the path or one of the folders above it."""
    if not glob or not parts:
        return not glob
    if glob[0] == "**":
        return _fits(parts, glob[1:]) or _fits(parts[1:], glob)
    return fnmatchcase(parts[0], glob[0]) and _fits(parts[1:], glob[1:])
