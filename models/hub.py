"""Finding a model's files, by Hub name or folder, and saying which version they are."""

import hashlib
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..rules.errors import UsageError

_DESCRIPTIONS = {".json", ".txt", ".model", ".jinja", ".tiktoken", ".codes", ".py"}
"""Suffixes of configurations, vocabularies, chat templates and a model's own code."""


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
        if not all((snapshot / file).is_file() for file in files):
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
    except UsageError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise UsageError(f"Cannot load the model {name}: {cause}. Choose another with {flag}.") from error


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


def _listing(name: str, revision: str | None) -> tuple[Path, list[str]]:
    """The snapshot's folder and every file of its commit. Only the first call for a model asks the Hub."""
    from huggingface_hub import get_cached_repo_tree, snapshot_download
    from huggingface_hub.errors import CachedRepoTreeNotFoundError, LocalEntryNotFoundError

    if name.startswith(("/", ".", "~")) or name.count("/") > 1:
        raise FileNotFoundError("there is no such folder")

    def listing(offline: bool) -> tuple[Path, list[str]]:
        snapshot = Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=["config.json", "adapter_config.json"],
                local_files_only=offline,
            )
        )
        return snapshot, [file.path for file in get_cached_repo_tree(name, revision=snapshot.name)]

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
