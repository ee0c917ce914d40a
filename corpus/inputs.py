"""Turning the files, folders and globs on a command line into a list of files."""

import logging
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile
from os import fsdecode
from os.path import commonpath
from pathlib import Path

from ..rules.errors import UsageError
from .files import InputFile, Origin
from .places import locate, open_place
from .readers import is_readable, unreadable_advice

__all__ = ["EXPORTS", "InputFile", "find_inputs"]

HUB = "hf://"
EXPORTS = ".exports"
"""In a run: the URLs that it was exported to, one a line."""
_WILDCARD = re.compile(r"[*?[]")
# What Spark, Office and archivers leave beside data.
_BYSTANDER = re.compile(r"(^|/)(_SUCCESS$|_(common_)?metadata$|_temporary/|__MACOSX/|~\$)")

log = logging.getLogger(__name__)


def find_inputs(patterns: Sequence[str], exclude: str | None = None) -> list[InputFile]:
    """The files that the patterns name, once each, sorted by name. `exclude` is the run to be written."""
    excluded = _written_by(open_place(exclude)) if exclude else ()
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


def _written_by(run: Origin, folder: str = "") -> tuple[str, ...]:
    """The URLs of a run and of its exports, each ending in `/`."""
    exports = run.read(folder + EXPORTS) if run.find(folder + EXPORTS) else b""
    return f"{run.url}/{folder}", *(f"{url}/" for url in fsdecode(exports).splitlines())


def _without(files: list[InputFile], ours: tuple[str, ...]) -> list[InputFile]:
    kept = [file for file in files if not f"{file.url}/".startswith(ours)]
    if 0 < len(kept) < len(files):
        log.warning("Left out %d file(s) of levelmill's own runs and exports", len(files) - len(kept))
    return kept


def _expand(pattern: str, excluded: tuple[str, ...]) -> list[InputFile]:
    if not pattern:
        raise UsageError("an input's name is empty")
    matches = list(_matches(pattern))
    found = _without(matches, excluded)
    if not found:
        where = " outside the run and its exports" if matches else ""
        raise UsageError(f"no input file found at {pattern}{where}")
    readable = [file for file in found if is_readable(file.entry.name)]
    if others := len(found) - len(readable):
        first = min(file.url for file in found if not is_readable(file.entry.name))
        advice = unreadable_advice(first)
        if not readable:
            raise UsageError(f"cannot read {first}: {advice}")
        log.warning("Left out %d file(s) of no known format, such as %s: %s", others, first, advice)
    return readable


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
    files: list[InputFile] = []
    ours: list[str] = []
    for entry in place.list(enter=lambda folder: _may_hold(folder.split("/"), glob)):
        if entry.name.endswith("/manifest.json") and b'"levelmill_version"' in place.read(entry.name):
            ours += _written_by(place, entry.name.removesuffix("manifest.json"))
        if not _BYSTANDER.search(entry.name) and _fits(entry.name.split("/"), glob):
            files.append(InputFile(entry.name, place, entry, listed=not glob))
    # A pattern that fits nothing but results is meant for them.
    return iter(_without(files, tuple(ours)) or files)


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
