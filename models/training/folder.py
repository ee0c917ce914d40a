"""A trained writer's folder: a record, the last checkpoint, and in the end the model."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...corpus.manifest import describe_change
from ...corpus.places import Folder
from ...rules.errors import Outage, UsageError

_RECORD, _CHECKPOINT = "training.json", "checkpoint.pt"
Record = dict[str, Any]


class TrainingFolder:
    def __init__(self, url: str) -> None:
        if "://" in url:
            raise UsageError("-o must be a local folder, since a model is loaded from one")
        self.path = Path(url).expanduser().resolve()
        self._place = Folder(self.path)

    @contextmanager
    def claimed(self, identity: Mapping[str, object]) -> Iterator[None]:
        """Starts the record, or checks that the one there was asked the same."""
        if self.record() is None and next(self._place.list(), None):
            raise UsageError(f"{self.path} holds other files; give -o a new folder")
        self._place.create(_RECORD, _encoded({"identity": identity, "finished": False}))
        lock = FileLock(self.path / ".training.lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise UsageError(f"another command is training in {self.path}; wait for it") from None
        try:
            # With nothing learnt yet, a corrected command may have the folder.
            if not self.finished() and not self._place.find(_CHECKPOINT):
                self._place.replace(_RECORD, _encoded({"identity": identity, "finished": False}))
            self._refuse_changes(identity)
            yield
        finally:
            lock.release()

    def record(self) -> Record | None:
        with suppress(FileNotFoundError, ValueError):
            record = json.loads(self._place.read(_RECORD))
            return record if isinstance(record, dict) and "identity" in record else None
        return None

    def finished(self) -> bool:
        return bool((self.record() or {}).get("finished"))

    def checkpoint(self) -> dict[str, Any] | None:
        import torch

        path = self.path / _CHECKPOINT
        return torch.load(path, map_location="cpu", weights_only=True) if path.is_file() else None

    def save_checkpoint(self, state: Mapping[str, object]) -> None:
        import torch

        with self._place.replacing(_CHECKPOINT) as path, self._writing(), path.open("wb") as stream:
            torch.save(state, stream)

    @contextmanager
    def publishing(self, last: str, results: Mapping[str, object]) -> Iterator[Path]:
        """A draft folder for the model. `last`, the file that makes it loadable, is moved in last."""
        draft = self.path / ".draft"
        shutil.rmtree(draft, ignore_errors=True)
        with self._writing():
            draft.mkdir()
            yield draft
            for file in sorted(filter(Path.is_file, draft.rglob("*")), key=lambda file: file == draft / last):
                target = self.path / file.relative_to(draft)
                target.parent.mkdir(exist_ok=True)
                shutil.copymode(self.path / _RECORD, file)  # safetensors writes for its owner's eyes alone
                file.replace(target)
            shutil.rmtree(draft)
        self._place.replace(_RECORD, _encoded({**(self.record() or {}), **results, "finished": True}))
        self._place.delete([_CHECKPOINT])
        self._place.sweep("")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        from safetensors import SafetensorError

        try:
            yield
        except (OSError, RuntimeError, SafetensorError) as error:  # each library has its own for a full disk
            raise Outage(f"cannot write to {self.path}: {error}") from error

    def _refuse_changes(self, identity: Mapping[str, object]) -> None:
        known = (self.record() or {}).get("identity", {})
        changes = [
            describe_change(k, known.get(k), new) for k, new in identity.items() if known.get(k) != new
        ]
        if changes:
            raise UsageError(f"cannot resume {self.path}: {', '.join(changes)}; undo that or use a new -o")


def _encoded(record: Mapping[str, object]) -> bytes:
    return json.dumps(record, indent=2).encode() + b"\n"
