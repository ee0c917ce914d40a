"""What the rewrite rules can do for an item without a model call. Only rules that lose no fact are used."""

from ...rules.burden import is_long
from ...rules.levels import Level
from ...rules.rewriting import replace_words, split_sentence, table_with
from ...rules.rewriting.apposition import split_apposition
from ...rules.rewriting.fronted import split_fronted
from ...rules.rewriting.trailing import split_trailing
from ..item import Item
from ..tools import Tools
from .patchwork import Patchwork


async def apply_rules(item: Item, tools: Tools, patchwork: Patchwork, round: int) -> None:
    table = table_with(item.settings.substitutions)
    # Words at the target level and just under it give way too: many of them read as a level harder.
    easiest = Level(max(item.target - 2, Level.A1))

    async def split(text: str) -> str:
        if not is_long(text, item.target):
            return text
        for rule in (split_apposition, split_fronted, split_trailing):
            text = " ".join(map(rule, await tools.analyse(text)))
        return " ".join(map(split_sentence, await tools.parse(text)))

    async def reword(text: str) -> str:
        return " ".join(replace_words(s, easiest, table, item.keep) for s in await tools.analyse(text))

    # A second pass splits the parts of the first.
    for edit in (split, split, reword):
        await patchwork.revise(edit, round)
