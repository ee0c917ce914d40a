"""Strings that a person types or a program reads, and that no rewrite may lose, change or add."""

import re

from ..outcomes import Fault, Reason
from .changes import change_of

# A conversion such as %d, or an empty {}, takes its value by its place.
_BY_PLACE = r"(?<![\d%])%[-+#0]?\d*(?:\.\d+)?l{0,2}[sdifgux@](?![a-z])|\{\}"
_ENDINGS = """com org net gov edu int info io dev app uk eu us ca au nz ie kz de fr txt md pdf docx? xlsx?
    csv tsv jsonl? ya?ml toml ini cfg conf xml html? css js ts py sh exe zip log png jpe?g"""
_LITERAL = re.compile(
    rf"""  # placeholders
    \{{\{{.{{1,200}}?\}}\}} | \{{%.{{1,200}}?%\}} | \$?\{{[^{{}}\s]{{1,60}}\}} | {_BY_PLACE}
    | %(?:\(\w{{1,60}}\)|\d\$)[\d.]*[a-z]? | %[A-Z_]{{2,60}}% | \$[A-Z_]{{2,60}}\b
    | \[[a-z_-]{{2,30}}\ [^\[\]=]{{1,30}}=[^\[\]]{{1,200}}\] | (?<!\S):[a-z_]{{2,30}}:  # shortcodes
    | \$\$.{{1,400}}?\$\$ | \\\(.{{1,400}}?\\\)  # formulae
    | (?<![\w\\])\$(?=\S)[^$]{{1,200}}(?<=[^\s(])\$(?![\w$])  # as in Pandoc, "$5 and $6" is none
    | `[^`]{{1,200}}`
    | (?<![\w.@/\\-])(?:  # links, paths, email addresses and files
        (?:[a-z]{{2,10}}://|www\.|~?/(?=[\w.]*[a-z])|\.\.?/|[A-Z]:\\|\\\\)[^\s<>"()\[\]]*[\w/]
      | [\w.+-]{{0,64}}@\w[\w.-]*(?<=\w)
      | \w[\w./\\-]{{0,200}}\.(?:{"|".join(_ENDINGS.split())})\b(?:/[^\s<>"()\[\]]*[\w/])?
      | (?:\+\d{{1,3}}|0\d{{2,4}}|\d{{3}}(?=-\d{{3}}-))(?:[\ -]\d{{2,6}}){{2,4}}  # telephone numbers
      | --[a-z][\w-]* | [^\W_]{{1,60}}(?:_[^\W_]+)+  # options and identifiers
    )""",
    re.VERBOSE,
)


def find_literal_change(source: str, rewrite: str) -> Fault | None:
    old, new = _LITERAL.findall(source), _LITERAL.findall(rewrite)
    lost, added = [each for each in old if each not in new], [each for each in new if each not in old]
    placed = [[each for each in found if re.fullmatch(_BY_PLACE, each)] for found in (old, new)]
    if lost or added:
        return change_of(Reason.TERM_LOST, lost, added)
    if placed[0] != placed[1]:
        return Fault(Reason.TERM_LOST, f"{' '.join(placed[0])} became {' '.join(placed[1])}")
    return None
