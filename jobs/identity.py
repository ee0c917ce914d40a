"""What a run's manifest records of its settings, and which of them a resume may not change."""

import re
from typing import Any

from .settings import OTHER_ROLES, Settings

# An engine's other settings say how fast it runs and where, not what it writes.
_DECISIVE_FOR_ENGINE = ("model", "revision")
_FREE_TO_CHANGE = ("preset", "shards", "cluster", "limits", "trace", "kazakh")
_SECRET = re.compile(r"(?i)(^|[_-])(token|key|secret|password|authorization|headers)$|apikey")


def recorded(settings: Settings) -> dict[str, Any]:
    return dict(_without_secrets(settings.model_dump(mode="json")))


def identity(settings: Settings) -> dict[str, Any]:
    decisive = {key: value for key, value in recorded(settings).items() if key not in _FREE_TO_CHANGE}
    del decisive["reading"]["limit"]  # a trial of the first rows can be carried on
    engines = [name for name in ("engine", *OTHER_ROLES) if decisive[name]]
    return decisive | {name: {key: decisive[name][key] for key in _DECISIVE_FOR_ENGINE} for name in engines}


def _without_secrets(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: "(hidden)" if _SECRET.search(key) else _without_secrets(item) for key, item in value.items()}
