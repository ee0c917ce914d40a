"""What a worker on Ray takes over from the driver: its credentials and its models' revisions."""

import os
from dataclasses import dataclass, field

from ..models.hub import PINS

_SHARED = (
    ("HF_TOKEN",),
    ("HF_ENDPOINT",),
    ("OPENAI_API_KEY",),
    ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
    ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"),
    ("AWS_REGION", "AWS_DEFAULT_REGION"),
)
"""A worker that has any variable of a group keeps its own."""


def _environment() -> list[dict[str, str]]:
    return [{name: os.environ[name] for name in group if name in os.environ} for group in _SHARED]


@dataclass(frozen=True, slots=True)
class Inheritance:
    """It travels as an argument, since Ray writes a runtime environment to its logs and its dashboard."""

    environment: list[dict[str, str]] = field(default_factory=_environment, repr=False)
    pins: dict[str, str] = field(default_factory=PINS.copy)

    def adopt(self) -> None:
        for own, inherited in zip(_environment(), self.environment, strict=True):
            os.environ.update(own or inherited)
        PINS.update(self.pins)
