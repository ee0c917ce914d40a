"""The six rewrite rules of MRS (Huynh and Cao, 2025), as pure functions of analysed sentences.

A sentence does not know that it lies inside a longer quotation: `quoted_throughout` says which do.
"""

from .candidates import candidates
from .enclosures import quoted_throughout
from .numbers import normalise_numbers
from .replacement import easier_words, replace_words
from .shortening import shortest_clause, strip_clauses, trim
from .splitting import split_sentence
from .substitutions import table_with

__all__ = [
    "candidates",
    "easier_words",
    "normalise_numbers",
    "quoted_throughout",
    "replace_words",
    "shortest_clause",
    "split_sentence",
    "strip_clauses",
    "table_with",
    "trim",
]
