"""`simplify --text` and standard input: the result on standard output, its status on standard error."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..corpus.readers.memory import stream_records, text_records
from ..corpus.writers import json_line
from ..rules.errors import UsageError
from .in_memory import simplify_records
from .progress import console
from .settings import Layer, load_settings


def print_simplified(texts: Sequence[str] | None, flags: Layer, config: Path | None, as_json: bool) -> None:
    """With no `texts`, reads standard input."""
    settings = load_settings(flags, config)
    records = text_records(texts) if texts else stream_records(sys.stdin.buffer, settings.reading)
    if not records:
        raise UsageError("Standard input is empty. Give INPUT and -o, or --text.")
    with console.status("Working (the first run downloads and converts the models)"):
        rows = simplify_records(records, settings).drop_columns(["source_file", "id", "extra"]).to_pylist()
    gap = "" if as_json or settings.reading.rows == "line" else "\n"
    for number, row in enumerate(rows):
        text = json_line(row) if as_json else row["simplified"] or row["original"] or ""
        sys.stdout.buffer.write(f"{gap if number else ''}{text}\n".encode())
        sys.stdout.buffer.flush()
        if not as_json:
            console.print(_verdict(row))


def _verdict(row: Mapping[str, Any]) -> str:
    said = [f"{row['target_cefr'] or 'no target'}: {row['status']}"]
    said[0] += f" ({row['reason']})" if row["reason"] else ""
    if row["simplified"] is None:
        said.append("so that is the source, unchanged")
    elif row["rounds"]:
        said += [f"from {row['source_cefr']} to {row['output_cefr']}", f"risk {row['risk']:.2f}"]
    if row["parts"]:
        said.append(f"{row['on_target_share']:.0%} of the words at the level")
    return ", ".join(said)
