"""Prompts: one Jinja template a file, in this folder."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..item import Item


@cache
def _environment() -> Environment:
    return Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def render(item: Item, name: str, **values: object) -> str:
    """Every template is given `text` and `target`. Values are inserted as they are, never evaluated."""
    template = _environment().get_template(f"{name}.jinja")
    return template.render({"text": item.text, "target": item.target.name} | values).strip()
