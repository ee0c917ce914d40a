"""The six rules applied to every sentence of a text, alone and combined."""

from collections.abc import Sequence

from ..levels import Level
from ..tokens import Sentence
from .boundaries import find_clauses
from .edits import Edit, apply
from .enclosures import quoted_throughout
from .numbers import number_edits
from .replacement import replacements
from .shortening import all_but_shortest, stripping, trimming
from .splitting import splitting, splitting_and_trimming
from .substitutions import Table


def candidates(
    text: str,
    sentences: Sequence[Sentence],
    target: Level,
    *,
    budget: int,
    part_budget: int,
    table: Table | None = None,
    keep: Sequence[str] = (),
) -> dict[str, str]:
    """Each distinct rewrite of the analysed `text`, with the name of the first rules to make it."""
    editable = [s for s, quoted in zip(sentences, quoted_throughout(sentences), strict=True) if not quoted]
    plans = [_plan(sentence, target, budget, part_budget, table, keep) for sentence in editable]
    found: dict[str, str] = {}
    for name in plans[0] if plans else ():
        pieces, at = [], 0
        for sentence, plan in zip(editable, plans, strict=True):
            pieces += [text[at : sentence.start], apply(sentence, plan[name])]
            at = sentence.end
        found.setdefault("".join(pieces) + text[at:], name)
    found.pop(text, None)
    return found


def _plan(
    sentence: Sentence, target: Level, budget: int, part_budget: int, table: Table | None, keep: Sequence[str]
) -> dict[str, list[Edit]]:
    clauses = find_clauses(sentence)
    wording = {"replace": replacements(sentence, target, table, keep), "numbers": number_edits(sentence)}
    both = wording["replace"] + wording["numbers"]
    structure = {
        "strip": stripping(sentence, clauses),
        "shortest": all_but_shortest(sentence, clauses),
        "trim": trimming(sentence, clauses, budget),
        "split": splitting(sentence, clauses, part_budget),
        "split+trim": splitting_and_trimming(sentence, clauses, part_budget),
    }
    combined = {f"{name}+replace+numbers": edits + both for name, edits in structure.items()}
    return wording | {"replace+numbers": both} | structure | combined
