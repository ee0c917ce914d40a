"""Reading a writer's training pairs from an export folder, a file or a run."""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence

from ...corpus.places import open_place
from ...corpus.store import Run
from ...models.training.pairs import Pair, Pairs
from ...rules.errors import UsageError
from ...rules.outcomes import Status
from ..evaluate.rows import Line, is_run, read_lines
from ..prompting import Prompting, chat_of, source_of

# Enough to see the loss move, at a small cost beside the training between two checkpoints.
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 500


def read_pairs(
    url: str, validation: str | None, prompting: Prompting | None, say: Callable[[str], None]
) -> Pairs:
    """With no `prompting`, the pairs have no prompts. An export's test split is never read."""
    if is_run(url) and Run(url).manifest().command == "pairs":
        raise UsageError(f"{url} is a `pairs` run; export it, and train on the export's folder")
    url, validation = _splits(url, validation)
    training = _read(url, prompting, say)
    held_out = _read(validation, prompting, say) if validation else _held_out(training)
    sources = {_key(pair) for pair in held_out}
    kept = [pair for pair in training if _key(pair) not in sources]
    if not kept:
        raise UsageError(f"{url} has no pair left to train on once some are held out; give more pairs")
    if validation and len(kept) < len(training):
        say(f"Left out {len(training) - len(kept):,} training pairs whose source is in {validation}.")
    return Pairs(kept, held_out)


def _splits(url: str, validation: str | None) -> tuple[str, str | None]:
    place = open_place(url)
    if not place.find("train.jsonl"):
        return url, validation
    own = place.find("validation.jsonl")
    return f"{place.url}/train.jsonl", validation or (f"{place.url}/{own.name}" if own and own.size else None)


def _read(url: str, prompting: Prompting | None, say: Callable[[str], None]) -> list[Pair]:
    pairs: list[Pair] = []
    unused = 0
    for line in read_lines(url, "original", "text", "messages"):
        found = [
            Pair(source, answer, prompting.prompt(line, source) if prompting else ())
            for source, answer in _rewrites(line)
            if source.strip() and answer.strip()
        ]
        pairs += found
        unused += not found
    if not pairs:
        raise UsageError(
            f"{url} has no pair to learn from; rows need `messages`, or `original` with a `reference` "
            "or an on-target `simplified`"
        )
    if unused:
        say(f"Left out {unused:,} rows of {url} that have no answer or are not on target.")
    return pairs


def _rewrites(line: Line) -> list[tuple[str, str]]:
    """A run's rows teach what the run achieved, never a reference that came along with its input."""
    if (source := source_of(line)) is None:
        return []
    if line.get("status") in tuple(Status):
        if line.listed("parts"):
            return list(_parts_on_target(line, source))
        return [(source, line.simplified or "")] if line.get("status") == Status.ON_TARGET else []
    answer = chat_of(line)[1]
    return [(source, each) for each in ([answer] if answer else line.references or [line.simplified or ""])]


def _parts_on_target(line: Line, source: str) -> Iterator[tuple[str, str]]:
    """A document is sent to the model a part at a time."""
    output = line.simplified or ""
    for part in line.listed("parts"):
        if isinstance(part, dict) and part.get("status") == Status.ON_TARGET:
            yield source[part["start"] : part["end"]], output[part["output_start"] : part["output_end"]]


def _held_out(pairs: Sequence[Pair]) -> list[Pair]:
    """Chosen by source, since one source may come with several references or targets."""
    sources = sorted({_key(pair) for pair in pairs})
    chosen = set(sources[: min(math.ceil(len(sources) * _HELD_OUT_SHARE), _MOST_HELD_OUT)])
    return [pair for pair in pairs if _key(pair) in chosen]


def _key(pair: Pair) -> bytes:
    return hashlib.blake2b(" ".join(pair.original.casefold().split()).encode(), digest_size=12).digest()
