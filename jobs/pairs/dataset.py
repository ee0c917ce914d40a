"""`levelmill export` of a `pairs` run to a folder."""

from ...kazakh.dataset.export import write_dataset
from ..progress import console


def export_dataset(run_url: str, folder: str) -> dict[str, int]:
    return write_dataset(run_url, folder, console.print)
