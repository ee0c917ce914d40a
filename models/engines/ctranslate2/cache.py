"""Converted models on disk: each is made once, and appears only when whole and checked."""

import logging
import shutil
from pathlib import Path

from filelock import AsyncFileLock

from ...hub import ModelFiles, cache_folder
from .child import Child

_RECIPE = 2
"""Raise this when the conversion changes, so that older results are not used."""


async def converted(name: str, files: ModelFiles, threads: int) -> Path:
    folder = cache_folder() / "ctranslate2" / f"{files.revision}-int8-{_RECIPE}"
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    async with AsyncFileLock(folder.with_suffix(".lock"), run_in_executor=False):
        if not folder.is_dir():
            logging.getLogger(__name__).warning("Converting %s to int8. This happens once.", name)
            await _convert(files.folder, folder, threads)
    return folder


async def _convert(source: Path, folder: Path, threads: int) -> None:
    """In a child process, so that the float model's memory goes back to the system."""
    draft = folder.with_suffix(".partial")
    converter = await Child.start("conversion", {"OMP_NUM_THREADS": str(threads)}, source, draft)
    try:
        if await converter.receive() is None:
            raise RuntimeError(await converter.last_words())
        draft.rename(folder)
    finally:
        await converter.close()
        shutil.rmtree(draft, ignore_errors=True)
