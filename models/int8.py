"""Encoders quantised for ONNX Runtime, so that a CPU needs torch only once, to convert them."""

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from .hub import cache_folder

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# A sentence is too little work for more.
_MOST_THREADS = 4


def open_int8(kind: str, folder: Path, *others: Path) -> "InferenceSession":
    """`kind` is a key of `int8_export.BUILDERS`, which is given the model's folder and any other files.

    It reads one text at a time: a layer's inputs share one scale, so a batch would change each text's result.
    """
    from onnxruntime import InferenceSession, SessionOptions

    options = SessionOptions()
    options.intra_op_num_threads = int(
        os.environ.get("OMP_NUM_THREADS") or min(os.cpu_count() or 1, _MOST_THREADS)
    )
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return InferenceSession(
        _converted(kind, folder, others) / "model.onnx", options, ["CPUExecutionProvider"]
    )


def _converted(kind: str, folder: Path, others: tuple[Path, ...]) -> Path:
    """One process converts, in a child that gives the memory back, and a rename publishes it whole."""
    stamps = [
        (str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(folder.glob("*.*"))
    ]
    digest = hashlib.sha256(repr(stamps).encode() + b"".join(file.read_bytes() for file in others))
    target = cache_folder() / "encoders" / f"{kind}-{digest.hexdigest()[:16]}"
    if target.is_dir():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.is_dir():
            with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
                output = Path(scratch, "int8")
                command = [
                    sys.executable,
                    "-P",
                    "-m",
                    f"{__package__}.int8_export",
                    kind,
                    str(output),
                    str(folder),
                    *map(str, others),
                ]
                child = subprocess.run(command, capture_output=True, text=True)
                if child.returncode:
                    raise RuntimeError(
                        child.stderr.strip().rpartition("\n")[2] or "its conversion was killed"
                    )
                output.rename(target)
    return target
