"""Where files live: a folder, or a prefix in an S3 bucket."""

import errno
import hashlib
import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Protocol

from ..rules.errors import Outage, UsageError
from .files import S3, Entry, Origin, is_hidden

__all__ = ["S3", "Entry", "Folder", "Place", "is_hidden", "locate", "open_place"]

# A leading dot hides a half-written file from us and from pyarrow's datasets.
_TEMPORARY = ".levelmill-"
_NO_HARD_LINKS = {errno.EPERM, errno.ENOTSUP, errno.ENOSYS, errno.EINVAL}
_WRONG_PATH = {
    errno.EACCES,
    errno.EPERM,
    errno.EROFS,
    errno.ENOTDIR,
    errno.EISDIR,
    errno.EEXIST,
    errno.ENAMETOOLONG,
    errno.ELOOP,
}


class Place(Origin, Protocol):
    def create(self, name: str, content: bytes) -> bool:
        """Write all or nothing, unless the name is taken: then False."""

    def replace(self, name: str, content: bytes) -> None:
        """Write all or nothing."""

    def replacing(self, name: str) -> AbstractContextManager[Path]:
        """A local path to write to, which becomes `name` if the block ends without an error."""

    def delete(self, names: Iterable[str]) -> None:
        """Missing names are ignored."""

    def sweep(self, folder: str) -> None:
        """Remove what killed writers left directly in a folder, and the folder if it is then empty."""

    def half_written(self) -> set[Entry]:
        """The hidden files of writes that have not ended, in any folder."""


def open_place(url: str) -> Place:
    if url.startswith(S3):
        from .s3 import Bucket

        return Bucket.parse(url)
    if "://" in url:
        raise UsageError(f"cannot use {url.partition('://')[0]}:// addresses; give a local path or s3://")
    return Folder(Path(url).expanduser().resolve())


def locate(url: str) -> tuple[Place, str]:
    """The place that holds one file, and the file's name there."""
    if "://" not in url:
        path = Path(url)
        return open_place(str(path.parent)), path.name
    parent, _, name = url.rpartition("/")
    return open_place(parent + "/"), name


@dataclass(frozen=True, slots=True)
class Folder:
    root: Path

    @property
    def url(self) -> str:
        return str(self.root)

    def list(self, folder: str = "", enter: Callable[[str], bool] = bool) -> Iterator[Entry]:
        with self._explained("list", folder):
            yield from self._walk(folder, enter, frozenset())

    def _walk(self, folder: str, enter: Callable[[str], bool], above: frozenset[Path]) -> Iterator[Entry]:
        path = (self.root / folder).resolve()
        if path in above:  # a symbolic link back up the tree
            return
        with suppress(FileNotFoundError), os.scandir(path) as children:
            for child in children:
                if is_hidden(child.name):
                    continue
                name = f"{folder}/{child.name}" if folder else child.name
                if child.is_dir():
                    if enter(name):
                        yield from self._walk(name, enter, above | {path})
                elif child.is_file():
                    with suppress(FileNotFoundError):
                        yield Entry(name, child.stat().st_size)

    def find(self, name: str) -> Entry | None:
        path = self.root / name
        with self._explained("read", name), suppress(FileNotFoundError):
            if path.is_file():
                return Entry(name, path.stat().st_size)
        return None

    def fingerprint(self, entry: Entry) -> str:
        with self._explained("read", entry.name), (self.root / entry.name).open("rb") as stream:
            return "sha256:" + hashlib.file_digest(stream, "sha256").hexdigest()

    def read(self, name: str) -> bytes:
        with self._explained("read", name):
            return (self.root / name).read_bytes()

    def open(self, name: str) -> BinaryIO:
        with self._explained("read", name):
            return (self.root / name).open("rb")

    def create(self, name: str, content: bytes) -> bool:
        target = self.root / name
        with self._temporary(name) as path:
            try:
                path.write_bytes(content)
                _flush(path)
                _link(path, target)
            except (FileExistsError, FileNotFoundError):
                # The second: another writer won, finished the run and swept our file away.
                if target.exists():
                    return False
                raise
            _flush_folder(target.parent)
        return True

    def replace(self, name: str, content: bytes) -> None:
        with self.replacing(name) as path:
            path.write_bytes(content)

    @contextmanager
    def replacing(self, name: str) -> Iterator[Path]:
        with self._temporary(name) as path:
            yield path
            _flush(path)
            path.replace(self.root / name)
            _flush_folder(path.parent)

    def delete(self, names: Iterable[str]) -> None:
        for name in names:
            with self._explained("delete", name):
                (self.root / name).unlink(missing_ok=True)

    def sweep(self, folder: str) -> None:
        with suppress(OSError):
            for path in (self.root / folder).glob(_TEMPORARY + "*"):
                path.unlink(missing_ok=True)
            if self.root / folder != Path.cwd():
                (self.root / folder).rmdir()

    def half_written(self) -> set[Entry]:
        with suppress(FileNotFoundError):  # another command is removing a folder
            names = [path.relative_to(self.root).as_posix() for path in self.root.rglob(_TEMPORARY + "*")]
            return set(filter(None, map(self.find, names)))
        return set()

    @contextmanager
    def _temporary(self, name: str) -> Iterator[Path]:
        path = (self.root / name).with_name(_TEMPORARY + uuid.uuid4().hex)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                yield path
            finally:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise self._explain(error, "write", name) from error

    @contextmanager
    def _explained(self, verb: str, name: str) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise
        except OSError as error:
            raise self._explain(error, verb, name) from error

    def _explain(self, error: OSError, verb: str, name: str) -> Exception:
        cause = f"cannot {verb} {self.root / name}: {error.strerror or error}"
        if error.errno in _WRONG_PATH:
            return UsageError(f"{cause}; check the path and its permissions")
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return Outage(f"{cause}; free some space")
        return Outage(cause)


def _link(path: Path, target: Path) -> None:
    try:
        target.hardlink_to(path)
    except OSError as error:
        if error.errno not in _NO_HARD_LINKS:
            raise
        # FAT and some network mounts have no hard links, and a bare rename would overwrite.
        from filelock import FileLock

        with FileLock(target.with_name(".lock")):
            if target.exists():
                raise FileExistsError(target) from None
            path.rename(target)


def _flush(path: Path) -> None:
    with path.open("rb+") as stream:
        os.fsync(stream.fileno())


def _flush_folder(path: Path) -> None:
    # Windows and some mounts cannot flush a folder; the file is in place either way.
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
