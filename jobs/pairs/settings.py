"""How `pairs` reads the settings, and which of them a resume may not change."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import yaml

from ...corpus.inputs import find_inputs
from ...kazakh.mining.words import read_stem_lists
from ...rules.errors import UsageError
from ..identity import identity, recorded
from ..settings import Layer, Settings, load_settings


def pairs_settings(
    flags: Layer, config: Path | Layer | None, resumed_preset: str | None = None, writes: bool = True
) -> Settings:
    """`writes` is False for a command that needs no language model."""
    settings = load_settings(flags, config, resumed_preset)
    kazakh, engine = settings.kazakh, settings.engine
    if settings.max_rounds:
        kazakh = kazakh.model_copy(update={"max_rounds": settings.max_rounds})
    if rows := flags.get("shard_size"):
        mining = kazakh.mining.model_copy(update={"shard_rows": rows})
        kazakh = kazakh.model_copy(update={"shard_rows": rows, "mining": mining})
    if writes and not (engine.endpoint or flags.get("model") or _names_a_model(config)):
        if kazakh.model is None:
            raise UsageError(
                f"The {settings.preset} preset's model does not write Kazakh. Pass --model NAME or "
                "--endpoint URL for one that does, or --preset gpu, or --mine-only to stop before any model."
            )
        engine = engine.model_copy(update={"model": kazakh.model})
    return settings.model_copy(update={"kazakh": kazakh, "engine": engine})


def mining_identity(settings: Settings) -> dict[str, Any]:
    """Files count by their contents."""
    kazakh = settings.kazakh
    return {
        "reading": recorded(settings)["reading"],
        "words": kazakh.words.model_dump(mode="json") | {"stems": _stem_lists(kazakh.words.stems)},
        "mining": kazakh.mining.model_dump(mode="json", exclude={"shard_rows"}),
        "exclude": sorted(file.fingerprint for file in find_inputs(kazakh.exclude)) if kazakh.exclude else [],
    }


def writing_identity(settings: Settings) -> dict[str, Any]:
    own = settings.kazakh.model_dump(
        mode="json", include={"instructions", "max_rounds", "temperature", "filters"}
    )
    prompts = {name: text for name, text in settings.prompts.items() if name.startswith("kazakh-")}
    return own | {"engine": identity(settings)["engine"], "seed": settings.seed, "prompts": prompts}


def _stem_lists(urls: tuple[str, ...]) -> str | None:
    return "sha256:" + sha256(" ".join(sorted(read_stem_lists(urls))).encode()).hexdigest() if urls else None


def _names_a_model(config: Path | Layer | None) -> bool:
    """The loaded settings cannot tell the preset's English model from the same one chosen by the user."""
    layer = yaml.safe_load(Path(config).read_bytes()) if isinstance(config, str | Path) else config
    return isinstance(layer, Mapping) and bool((layer.get("engine") or {}).get("model"))
