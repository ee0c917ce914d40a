"""Which language model runs, and how."""

from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, PositiveFloat, PositiveInt, field_serializer, field_validator, model_validator

from ...rules.section import Section

SERVED = "the endpoint's model"
"""Among a manifest's models, the name of one that the user left to the endpoint."""


class EngineSettings(Section):
    kind: Literal["onnx", "vllm", "endpoint"] = "onnx"
    model: str | None = None
    """A Hub name or a folder. For an endpoint, None means the one model that the server lists."""
    revision: str | None = None
    endpoint: str | None = None
    """The base URL, ending in /v1."""
    context: PositiveInt = 4096
    """Tokens of prompt and reply together. An endpoint applies its own limit."""
    concurrency: PositiveInt = 128
    """Requests that one replica should have in flight."""
    threads: PositiveInt | None = None
    """For the CPU engine. None means the cores available."""
    tensor_parallel: PositiveInt = 1
    gpu_memory: float = Field(default=0.85, gt=0, le=1)
    """The share of each GPU's memory that vLLM takes."""
    trust_remote_code: bool = False
    timeout: PositiveFloat = 120
    """Seconds to wait for one answer from an endpoint."""
    patience: PositiveFloat = 300
    """Seconds of failures from an endpoint before the run stops, resumable."""
    requests_per_minute: PositiveFloat | None = None
    tokens_per_minute: PositiveFloat | None = None
    """The most that one replica sends to an endpoint. Without these the server's refusals set the pace."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Further engine arguments for vLLM, or further fields of each request to an endpoint."""

    @property
    def shown_endpoint(self) -> str:
        """For messages and the manifest. Some gateways take their key in the path."""
        parts = urlsplit(self.endpoint or "")
        return parts._replace(path=parts.path if parts.path in ("", "/v1") else "/(hidden)").geturl()

    @field_serializer("endpoint", when_used="json-unless-none")
    def _without_path(self, url: str) -> str:
        return self.shown_endpoint

    @field_validator("endpoint")
    @classmethod
    def _plain_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("--endpoint must be a URL like http://localhost:8000/v1")
        if "@" in parts.netloc or parts.query:
            raise ValueError("--endpoint takes no password or query; put the key in OPENAI_API_KEY")
        return url.rstrip("/")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind == "endpoint" and self.endpoint is None:
            raise ValueError("the endpoint engine needs --endpoint")
        if self.kind != "endpoint" and self.endpoint is not None:
            raise ValueError(f"--endpoint cannot be used with the {self.kind} engine")
        if self.kind != "endpoint" and self.model is None:
            raise ValueError(f"the {self.kind} engine needs --model")
        return self
