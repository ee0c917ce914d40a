"""A corpus's word types and stems as tables, and the stem lists that a user adds."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa

from ...corpus.places import locate
from ...rules.errors import UsageError
from ..morphology.analysis import Stems
from ..repair import repair
from ..settings import WordSettings
from ..text import is_word
from .complexity import Lexicon, score_word
from .counts import OPENER

_SCORED = pa.schema(
    [
        ("word", pa.string()),
        ("stem", pa.string()),
        ("suffixes", pa.list_(pa.string())),
        ("count", pa.int64()),
        ("score", pa.float64()),
        ("known", pa.bool_()),
    ]
)
_STEMS = pa.schema([("stem", pa.string()), ("verb", pa.bool_()), ("evidence", pa.float64())])
# A Hunspell entry's flags follow a slash, and its notes follow white space.
_ENTRY = re.compile(r"^[^\s/]+", re.M)
# A name is capitalised inside sentences at least this many times as often as it is not.
_NAME_ODDS = 9


def folded(written: Mapping[str, int]) -> dict[str, int]:
    """The counts of word types in lower case, the commonest first."""
    counts: Counter[str] = Counter()
    for word, count in written.items():
        counts[word.lstrip(OPENER).lower()] += count
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def scored_table(counts: Sequence[tuple[str, int]], stems: Stems, settings: WordSettings) -> pa.Table:
    stem, suffixes, score, known = (
        zip(*(score_word(word, count, stems, settings) for word, count in counts), strict=True)
        if counts
        else [()] * 4
    )
    words, numbers = [word for word, _ in counts], [count for _, count in counts]
    return pa.table([words, stem, suffixes, numbers, score, known], schema=_SCORED)


def words_table(scored: Iterable[pa.Table], written: Mapping[str, int], settings: WordSettings) -> pa.Table:
    """Every word type, the lowest score first, with whether it is `common` and whether it is a `name`."""
    table = pa.concat_tables([_SCORED.empty_table(), *scored]).sort_by(
        [("score", "ascending"), ("word", "ascending")]
    )
    counts = table["count"].to_numpy()
    common = np.cumsum(counts) - counts < settings.common_coverage * counts.sum()
    common &= table["score"].to_numpy() <= settings.common_score
    stems = table["stem"].to_pylist()
    stem_of = dict(zip(table["word"].to_pylist(), stems, strict=True))
    lead: Counter[str] = Counter()
    for word, count in written.items():
        if not word.startswith(OPENER):
            lead[stem_of[word.lower()]] += count if word[0].isupper() else -_NAME_ODDS * count
    names = pa.array([lead[stem] > 0 for stem in stems], pa.bool_())
    return table.append_column("common", pa.array(common)).append_column("name", names)


def stems_table(stems: Stems) -> pa.Table:
    verbs = [False] * len(stems.nouns) + [True] * len(stems.verbs)
    evidence = [*stems.nouns.values(), *stems.verbs.values()]
    return pa.table([[*stems.nouns, *stems.verbs], verbs, evidence], schema=_STEMS)


def stems_from(table: pa.Table) -> Stems:
    found: tuple[dict[str, float], dict[str, float]] = ({}, {})
    for stem, verb, evidence in zip(*table.to_pydict().values(), strict=True):
        found[verb][stem] = evidence
    return Stems(*found)


def lexicon_from(words: pa.Table, stems: Stems, settings: WordSettings) -> Lexicon:
    scores = dict(zip(words["word"].to_pylist(), words["score"].to_pylist(), strict=True))
    common = frozenset(words["word"].filter(words["common"]).to_pylist())
    return Lexicon(scores, common, stems, settings)


def read_stem_lists(urls: Iterable[str]) -> set[str]:
    return {stem for url in urls for stem in _read_stem_list(url)}


def _read_stem_list(url: str) -> set[str]:
    place, name = locate(url)
    try:
        text = place.read(name).decode("utf-8-sig")
    except FileNotFoundError:
        raise UsageError(f"--stems: no file at {url}") from None
    except UnicodeDecodeError:
        raise UsageError(f"--stems: {url} is not UTF-8; convert it") from None
    if stems := set(filter(is_word, _ENTRY.findall(repair(text).lower()))):
        return stems
    raise UsageError(f"--stems: {url} holds no Cyrillic stems; give one a line, or a Hunspell .dic")
