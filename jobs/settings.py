"""One validated settings model: a preset, then a YAML file, then flags."""

import logging
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BeforeValidator, PlainSerializer, PositiveInt, ValidationError, field_validator

from ..actors.settings import ClusterSettings, LimitSettings
from ..corpus.settings import ReadSettings
from ..kazakh.settings import KazakhSettings
from ..methods.settings import MethodSettings
from ..models.engines.settings import EngineSettings
from ..models.lexical_settings import LexicalSettings
from ..models.settings import ClassifierSettings, MeaningSettings
from ..rules.errors import UsageError
from ..rules.levels import Level
from ..rules.section import Section
from .gpus import find_gpu, gpu_preset_lacks, has_gpu

Layer = Mapping[str, Any]
NamedLevel = Annotated[
    Level,
    BeforeValidator(lambda value: value if isinstance(value, Level) else Level.parse(str(value))),
    PlainSerializer(lambda level: level.name),
]

FLAGS = {
    "preset": "preset",
    "target": "target",
    "method": "method",
    "max_rounds": "max_rounds",
    "accept": "verdict.accept",
    "keep": "verdict.keep",
    "trace": "trace",
    "word_list": "lexical.word_list",
    "classifier": "classifier.models",
    "max_gpus": "limits.gpus",
    "max_hours": "limits.hours",
    "max_tokens": "limits.tokens",
    "instructions": "kazakh.instructions",
    "max_pairs": "kazakh.max_pairs",
    "exclude": "kazakh.exclude",
    "stems": "kazakh.words.stems",
    "model": "engine.model",
    "endpoint": "engine.endpoint",
    "ray": "cluster.ray",
    "shard_size": "shards.rows",
    "limit": "reading.limit",
    "text_column": "reading.text_column",
    "simplified_column": "reading.simplified_column",
    "id_column": "reading.id_column",
    "rows": "reading.rows",
    "encoding": "reading.encoding",
}
"""The setting behind each command-line flag."""


OTHER_ROLES = ("second_writer", "referee")


class ShardSettings(Section):
    rows: PositiveInt = 1000
    characters: PositiveInt = 1_000_000


class Settings(MethodSettings):
    preset: Literal["cpu", "gpu"]
    target: tuple[NamedLevel, ...] = ()
    engine: EngineSettings
    second_writer: EngineSettings | None = None
    referee: EngineSettings | None = None
    """These two are laid over `engine`. None means that the role shares its model."""
    lexical: LexicalSettings = LexicalSettings()
    classifier: ClassifierSettings = ClassifierSettings()
    meaning: MeaningSettings = MeaningSettings()
    kazakh: KazakhSettings = KazakhSettings()
    reading: ReadSettings = ReadSettings()
    shards: ShardSettings = ShardSettings()
    cluster: ClusterSettings = ClusterSettings()
    limits: LimitSettings = LimitSettings()

    @field_validator("target", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        return value.split(",") if isinstance(value, str) else value

    @field_validator("target")
    @classmethod
    def _each_once(cls, levels: tuple[Level, ...]) -> tuple[Level, ...]:
        return tuple(sorted(set(levels)))


def load_settings(
    flags: Layer, config: str | Path | Layer | None = None, resumed_preset: str | None = None
) -> Settings:
    """`flags` is keyed like FLAGS, and None there means not given."""
    given = {FLAGS[name]: value for name, value in flags.items() if value is not None}
    from_file = _read_yaml(Path(config)) if isinstance(config, str | Path) else config or {}
    chosen = reduce(_merge, [_nest(path, value) for path, value in given.items()], dict(from_file))
    preset = chosen.get("preset") or resumed_preset or _default_preset(_at(chosen, "cluster", "ray"))
    if preset not in ("cpu", "gpu"):
        raise UsageError(f"--preset: {preset!r} is not cpu or gpu")
    try:
        return Settings.model_validate(_over_preset(preset, chosen))
    except ValidationError as error:
        raise UsageError(_explain(error, given)) from None


def _over_preset(preset: str, chosen: Layer) -> dict[str, Any]:
    base = _preset(preset)
    if _at(chosen, "engine", "endpoint"):
        base = _merge(base, _preset("endpoint"))
    elif preset == "gpu" and _at(chosen, "cluster", "ray") in (None, "local") and (gpu := find_gpu()):
        parallel = _at(chosen, "engine", "tensor_parallel")
        base = _merge(base, gpu.fitted(parallel if isinstance(parallel, int) else 1))
    if _at(chosen, "engine", "endpoint") or _at(chosen, "engine", "model"):
        # The model that the user gave plays every role that they named no other for.
        base |= dict.fromkeys(OTHER_ROLES)
    merged = _merge(base, {**chosen, "preset": preset})
    for role in OTHER_ROLES:
        if isinstance(merged.get(role), Mapping) and isinstance(merged["engine"], Mapping):
            kind = {"kind": "endpoint", "model": None} if merged[role].get("endpoint") else {}
            merged[role] = {**merged["engine"], "revision": None, **kind, **merged[role]}
    return merged


def _default_preset(ray: object) -> str:
    if ray not in (None, "local"):
        raise UsageError(
            "Joining a cluster needs --preset cpu or --preset gpu, since its head may have no GPU."
        )
    if not has_gpu():
        return "cpu"
    if lack := gpu_preset_lacks():
        logging.getLogger("levelmill").warning("Using the cpu preset, since %s.", lack)
    return "cpu" if lack else "gpu"


def _preset(name: str) -> dict[str, Any]:
    return _read_yaml(Path(__file__).parent / "presets" / f"{name}.yaml")


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except OSError as error:
        raise UsageError(f"--config: cannot read {path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        # The parser's own message quotes the line, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        raise UsageError(
            f"--config: {path} is not valid YAML" + (f" at line {mark.line + 1}" if mark else "")
        ) from None
    if not isinstance(content, dict):
        raise UsageError(f"--config: {path} must hold `key: value` settings")
    return content


def _nest(path: str, value: object) -> dict[str, Any]:
    key, _, rest = path.partition(".")
    return {key: _nest(rest, value) if rest else value}


def _at(layer: Layer, section: str, key: str) -> object:
    return layer[section].get(key) if isinstance(layer.get(section), Mapping) else None


def _merge(under: Layer, over: Layer) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        both = isinstance(value, Mapping) and isinstance(under.get(key), Mapping)
        merged[key] = _merge(under[key], value) if both else value
    return merged


def _explain(error: ValidationError, given: Layer) -> str:
    problem = error.errors()[0]
    path = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "extra_forbidden":
        return f"{path} is not a setting; see docs/settings.md"
    flag = next((name for name, setting in FLAGS.items() if setting == path and path in given), None)
    message = problem["msg"].removeprefix("Value error, ")
    if message.startswith("--"):
        return message
    return f"{'--' + flag.replace('_', '-') if flag else path}: {message}"
