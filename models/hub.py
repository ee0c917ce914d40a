"""Finding a model's files, by Hub name or folder, and saying which version they are."""

import hashlib
import logging
import os
import re
import traceback
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..rules.errors import Outage, UsageError

_DESCRIPTIONS = {".json", ".txt", ".model", ".jinja", ".tiktoken", ".codes", ".py"}
"""Suffixes of configurations, vocabularies, chat templates and a model's own code."""
PINS: dict[str, str] = {}
"""The commits that the run in hand began with, by model. A branch may have moved since."""


@dataclass(frozen=True, slots=True)
class ModelFiles:
    folder: Path
    revision: str
    """The commit hash, or a fingerprint of a local folder's contents."""


def cache_folder() -> Path:
    if chosen := os.environ.get("LEVELMILL_CACHE"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "levelmill"


def locate(name: str, flag: str, revision: str | None = None) -> ModelFiles:
    """The model's files, downloaded if any is missing. `flag` is what an error tells the user to change."""
    if (folder := Path(name).expanduser()).is_dir():
        return ModelFiles(folder.resolve(), revision_of(name, flag))
    from huggingface_hub import snapshot_download

    with loading(name, flag):
        snapshot, listed = _listing(name, revision)
        files = needed_files(listed)
        # The Hub client links a file into the snapshot only once all of it has arrived.
        if missing := [listed[file] for file in files if not (snapshot / file).is_file()]:
            logging.getLogger(__name__).warning("Downloading %s (%.2f GB), once.", name, sum(missing) / 1e9)
            snapshot_download(name, revision=snapshot.name, allow_patterns=files)
    return ModelFiles(snapshot, snapshot.name)


def revision_of(name: str, flag: str, revision: str | None = None) -> str:
    """The revision that `locate` would give, without downloading weights."""
    with loading(name, flag):
        if (folder := Path(name).expanduser()).is_dir():
            return _fingerprint(folder)
        return _listing(name, revision)[0].name


@contextmanager
def loading(name: str, flag: str) -> Iterator[None]:
    """Turns whatever a library raises while loading a model into one line for the user."""
    try:
        yield
    except (UsageError, Outage):
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        if _may_pass(error):
            raise Outage(f"Cannot download the model {name}: {cause}.") from error
        raise UsageError(f"Cannot load the model {name}: {cause}. Choose another with {flag}.") from error


@contextmanager
def pinned(revisions: Mapping[str, str]) -> Iterator[None]:
    before = PINS.copy()
    PINS.update(revisions)
    try:
        yield
    finally:
        PINS.clear()
        PINS.update(before)


def _may_pass(error: BaseException | None) -> bool:
    """Whether the network or the Hub failed, and not the name, the token or the files."""
    if error is None:
        return False
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return bool(status >= 500 or status in (408, 429))
    # The Hub client passes on the errors of its two transports as they are.
    raised_in = traceback.extract_tb(error.__traceback__)
    by_xet = bool(raised_in) and raised_in[-1].name == "xet_get"
    return by_xet or type(error).__module__.startswith("httpx") or _may_pass(error.__cause__)


def needed_files(listed: Collection[str]) -> list[str]:
    """Of a repository's files: its descriptions and one copy of its weights, module folders included."""
    paths = [path for path in map(PurePosixPath, listed) if _in_model_or_module(path)]
    weights = [path for path in paths if path.suffix == ".safetensors"]
    # Mistral's repositories hold the same weights again under this name.
    weights = [path for path in weights if path.stem != "consolidated"] or weights
    covered = {path.parent for path in weights}
    weights += [
        path
        for path in paths
        if path.parent not in covered
        and (path.match("pytorch_model*.bin") or path.name == "adapter_model.bin")
    ]
    return sorted(str(path) for path in paths if path.suffix in _DESCRIPTIONS or path in weights)


def _in_model_or_module(path: PurePosixPath) -> bool:
    """sentence-transformers names its module folders like `1_Pooling`."""
    number, underscore, _ = path.parts[0].partition("_")
    return len(path.parts) == 1 or (number.isdigit() and bool(underscore))


def _listing(name: str, revision: str | None) -> tuple[Path, dict[str, int]]:
    """The snapshot's folder and the size of each file of its commit. Only the first call asks the Hub."""
    from huggingface_hub import get_cached_repo_tree, snapshot_download
    from huggingface_hub.errors import CachedRepoTreeNotFoundError, LocalEntryNotFoundError

    if name.startswith(("/", ".", "~")) or name.count("/") > 1:
        raise FileNotFoundError("there is no such folder")
    if not re.fullmatch(r"[0-9a-f]{40}", revision or ""):
        revision = PINS.get(name, revision)

    def listing(offline: bool) -> tuple[Path, dict[str, int]]:
        snapshot = Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=["config.json", "adapter_config.json"],
                local_files_only=offline,
            )
        )
        return snapshot, {file.path: file.size for file in get_cached_repo_tree(name, revision=snapshot.name)}

    with suppress(CachedRepoTreeNotFoundError, LocalEntryNotFoundError):
        return listing(offline=True)
    return listing(offline=False)


def _fingerprint(folder: Path) -> str:
    """Depends on contents alone, so that a copy on another machine is the same model."""
    found = [path.relative_to(folder).as_posix() for path in (*folder.glob("*"), *folder.glob("*/*"))]
    files = {*needed_files(found), *(path.name for path in folder.glob("*.npz"))}
    lines = "".join(f"{file} {_digest(folder / file)}\n" for file in sorted(files))
    return hashlib.sha256(lines.encode()).hexdigest()[:40]


def _digest(file: Path) -> str:
    """Remembered until the file changes, since weights take seconds to read."""
    stat = file.stat()
    identity = f"{file.resolve()} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    note = cache_folder() / "digests" / hashlib.sha256(identity.encode()).hexdigest()
    if note.is_file() and len(digest := note.read_text()) == 64:
        return digest
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    if stat.st_size > 2**24:
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(digest)
    return digest
