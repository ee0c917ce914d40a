"""`levelmill predict`: one plain pass of a model over a test file, with no checks and no second try."""

import asyncio
import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from ..actors.crew import open_pools
from ..actors.failures import together
from ..corpus.places import locate
from ..corpus.writers import WRITERS
from ..methods.tools import Role
from ..models.engines.interface import Refused, Reply, Request
from ..models.hub import cache_folder, loading, revision_of
from ..rules.errors import UsageError
from .evaluate.rows import Line, read_lines
from .pools import engine_pools
from .progress import show_progress
from .prompting import Prompting, chat_of, source_of
from .settings import Settings, load_settings

_TEXTS = ("id", "original", "simplified", "target_cefr", "reason")
_LSTM_BATCH = 128
Replies = Mapping[int, Reply]
"""By row. A row whose prompt overflows the model's context has none."""


@dataclass(frozen=True, slots=True)
class Asking:
    prompting: Prompting
    max_new_tokens: int | None = None


def predict(
    url: str, output: str, flags: Mapping[str, Any], config: Path | None, asking: Asking
) -> Counter[str | None]:
    """Returns the rows by their `reason`, which is None for an ordinary reply."""
    if not (flags.get("model") or flags.get("endpoint") or config):
        raise UsageError("say which model to run, with --model or --endpoint")
    write = WRITERS.get(suffix := PurePosixPath(output).suffix.lower())
    if write is None or suffix == ".txt":
        raise UsageError(f"cannot write {output}; end its name in .jsonl, .csv, .xlsx or .parquet")
    place, name = locate(output)
    if locate(url) == (place, name):
        raise UsageError(f"-o would overwrite the test file {url}; choose another name")
    lines = list(islice(read_lines(url, "original", "text", "messages"), flags.get("limit")))
    rows = [_row(line, asking.prompting) for line in lines]
    sources = {number: row["original"] for number, row in enumerate(rows) if row["original"]}
    if not sources:
        raise UsageError(f"{url} has no text to simplify")
    journal = None
    with place.replacing(name) as path, show_progress(len(sources)) as on_progress:
        path.touch()  # a folder that refuses writes is found before any model time is spent
        if folder := _lstm_folder(flags.get("model")):
            replies = _by_lstm(folder, sources, asking, on_progress)
        else:
            settings = load_settings(flags, config)
            requests = {number: _request(lines[number], text, asking) for number, text in sources.items()}
            journal = _Journal(settings, requests, f"{place.url}/{name}")
            replies = asyncio.run(_by_engine(settings, requests, journal, on_progress))
        rows = [row | _answer(row, replies.get(number)) for number, row in enumerate(rows)]
        table = _table(rows)
        write(path, table.schema, [table])
    if journal:
        journal.path.unlink(missing_ok=True)
    return Counter(row["reason"] for row in rows)


def _row(line: Line, prompting: Prompting) -> dict[str, Any]:
    """A test file may hold its right answer as a reference, as the assistant's turn or as `simplified`."""
    target = prompting.target_of(line)
    answer = chat_of(line)[1] or (None if line.get("status") or "reason" in line.cells else line.simplified)
    return {
        "id": line.id,
        "original": source_of(line),
        "references": line.references or ([answer] if answer else []),
        "target_cefr": None if target is None else target.name,
    }


def _answer(row: Mapping[str, Any], reply: Reply | None) -> dict[str, str | None]:
    if reply is None:
        return {"simplified": None, "reason": "too_long" if row["original"] else "empty_text"}
    return {"simplified": reply.text.strip(), "reason": "cut_off" if reply.cut_off else None}


def _table(rows: list[dict[str, Any]]) -> pa.Table:
    columns = {name: pa.array([row[name] for row in rows], pa.string()) for name in _TEXTS}
    references = [row["references"] for row in rows]
    if max(map(len, references)) > 1:
        return pa.table(columns | {"references": pa.array(references, pa.list_(pa.string()))})
    return pa.table(
        columns | {"reference": pa.array([next(iter(each), None) for each in references], pa.string())}
    )


def _request(line: Line, text: str, asking: Asking) -> Request:
    # A token for every two bytes: twice what English takes, and what Kazakh takes in an English model.
    room = asking.max_new_tokens or 128 + len(text.encode()) // 2
    return Request(asking.prompting.prompt(line, text), room)


def _lstm_folder(model: str | None) -> Path | None:
    folder = Path(model or "").expanduser()
    return folder if model and (folder / "lstm.json").is_file() else None


def _by_lstm(
    folder: Path, sources: Mapping[int, str], asking: Asking, on_progress: Callable[[int], None]
) -> Replies:
    from ..models.lstm import Lstm, split

    with loading(str(folder), "--model"):
        model = Lstm.load(folder)
    texts = list(sources.values())
    replies: list[Reply] = []
    for start in range(0, len(texts), _LSTM_BATCH):
        batch = texts[start : start + _LSTM_BATCH]
        replies += model.rewrite(
            batch, [asking.max_new_tokens or 16 + 2 * len(split(text)) for text in batch]
        )
        on_progress(len(replies))
    return dict(zip(sources, replies, strict=True))


class _Journal:
    """The replies so far, so that the same command goes on after an outage."""

    def __init__(self, settings: Settings, requests: Mapping[int, Request], output: str) -> None:
        engine = settings.engine
        revision = None if engine.endpoint else revision_of(str(engine.model), "--model", engine.revision)
        asked = output, engine.kind, engine.model, engine.endpoint, engine.options, revision, requests
        self.path = cache_folder() / "predictions" / hashlib.sha256(repr(asked).encode()).hexdigest()[:32]
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.replies: dict[int, Reply] = {}
        for line in self.path.read_bytes().splitlines() if self.path.is_file() else []:
            with suppress(ValueError):  # the line that was being written when the command was killed
                number, reply = json.loads(line)
                self.replies[number] = Reply(**reply)

    def add(self, number: int, reply: Reply) -> None:
        self.replies[number] = reply
        with self.path.open("a") as stream:
            stream.write("\n" + json.dumps([number, asdict(reply)]))


async def _by_engine(
    settings: Settings, requests: Mapping[int, Request], journal: _Journal, on_progress: Callable[[int], None]
) -> Replies:
    pending: Iterator[int] = iter([number for number in requests if number not in journal.replies])
    async with (
        open_pools(engine_pools(settings, [Role.WRITER]), settings.cluster) as pools,
        together() as group,
    ):

        async def work() -> None:
            for number in pending:
                with suppress(Refused):
                    journal.add(number, await pools[Role.WRITER]("generate", requests[number]))
                on_progress(len(journal.replies))

        for _ in range(settings.cluster.items):
            group.create_task(work())
    return journal.replies
