"""Prompts: one Jinja template a file, in this folder. The `prompts` setting replaces any of them."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from jinja2 import ChoiceLoader, DictLoader, Environment, FileSystemLoader, StrictUndefined, TemplateError

from ...rules.errors import UsageError
from ..item import Item

_FOLDER = Path(__file__).parent


def render(item: Item, name: str, **values: object) -> str:
    """Templates of an item are given `text` and `target`."""
    return render_prompt(
        item.settings.prompts, name, {"text": item.text, "target": item.target.name} | values
    )


def render_prompt(replaced: Mapping[str, str], name: str, values: Mapping[str, object]) -> str:
    """Values are inserted as they are, never evaluated."""
    try:
        return _environment(tuple(replaced.items())).get_template(f"{name}.jinja").render(values).strip()
    except TemplateError as error:
        raise UsageError(f"prompts.{name}: {error}; it is given {', '.join(values)}") from None


def check_prompts(replaced: Mapping[str, str]) -> None:
    names = sorted(path.stem for path in _FOLDER.glob("*.jinja"))
    for name, template in replaced.items():
        if name not in names:
            raise UsageError(f"prompts.{name} is not a prompt; use one of {', '.join(names)}")
        try:
            _environment(()).parse(template)
        except TemplateError as error:
            raise UsageError(f"prompts.{name}: {error}") from None


@lru_cache(8)
def _environment(replaced: tuple[tuple[str, str], ...]) -> Environment:
    own = DictLoader({f"{name}.jinja": template for name, template in replaced})
    return Environment(
        loader=ChoiceLoader([own, FileSystemLoader(_FOLDER)]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
