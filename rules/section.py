"""The base of every folder's settings."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Validated, immutable settings in which an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")
