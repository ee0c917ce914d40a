"""What a finished `pairs` run says of itself."""

from collections import Counter
from typing import Any

import pyarrow.compute as pc

from ..corpus.ledger import Ledger
from ..corpus.manifest import Manifest
from ..corpus.store import Run
from .mining.mine import Counts
from .verdict.filters import PairStatus

_STAGES = ("sentences", "involved", "complex", "mined")


def is_check(manifest: Manifest) -> bool:
    """Whether its pairs were brought to `check`, and so were neither mined nor written here."""
    return bool(manifest.settings["reading"].get("simplified_column"))


def summarise(run: Run, mining: Counts) -> dict[str, Any]:
    ledger, seen = Ledger(run, run.committed()), Counter(mining)
    tally = ledger.tally
    funnel = {
        "sentences": seen["sentences"],
        "in Kazakh": seen["sentences"] - seen["not_kazakh"],
        "long or conjoined": seen["involved"],
        "complex": seen["complex"],
        "distinct": seen["mined"],
    }
    if tried := tally.rows - tally.statuses[PairStatus.MINED]:
        funnel |= {"sent to the model": tried, "kept": tally.statuses[PairStatus.KEPT]}
    rejections: Counter[str] = Counter()
    for table in run.tables(["rejections"]):
        rejections.update(pc.list_flatten(table["rejections"]).to_pylist())
    return tally.as_dict() | {
        "statuses": {status.value: tally.statuses[status] for status in PairStatus},
        "seconds": ledger.seconds,
        "funnel": {} if is_check(run.manifest()) else funnel,
        "set_aside": {name: count for name, count in seen.most_common() if count and name not in _STAGES},
        "rejections": dict(rejections.most_common()),
    }
