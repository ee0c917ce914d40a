"""Converted models on disk: each is made once, and appears only when whole."""

import shutil
from pathlib import Path

from filelock import AsyncFileLock
from huggingface_hub.utils.tqdm import tqdm

from ...hub import ModelFiles, cache_folder
from .child import Child

_RECIPE = 1
"""Raise this when the conversion changes, so that older results are not used."""


async def converted(name: str, files: ModelFiles) -> Path:
    folder = cache_folder() / "writers" / f"{files.revision}-int8-{_RECIPE}"
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    async with AsyncFileLock(folder.with_suffix(".lock"), run_in_executor=False):
        if not folder.is_dir():
            await _convert(name, files.folder, folder)
    return folder


async def _convert(name: str, source: Path, folder: Path) -> None:
    """In a child process, so that torch's memory goes back to the system."""
    draft = folder.with_suffix(".partial")
    shutil.rmtree(draft, ignore_errors=True)
    converter = await Child.start("conversion", {}, source, draft)
    try:
        shown = "{desc}: {percentage:.0f}%"
        with tqdm(desc=f"Converting {name} to int8, once", total=1, bar_format=shown, mininterval=2) as bar:
            while (share := await converter.receive()) != "done":
                if share is None:
                    raise RuntimeError(await converter.last_words())
                bar.update(share - bar.n)
        draft.rename(folder)
    finally:
        await converter.close()
        shutil.rmtree(draft, ignore_errors=True)
