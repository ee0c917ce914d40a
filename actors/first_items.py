"""Stops a run whose first few hundred items nearly all fail, before it spends the night failing the rest."""

from collections import Counter

import pyarrow as pa

from ..rules.errors import UsageError
from ..rules.outcomes import Reason, Status

FAILURES_TO_STOP = 200
_WRITTEN = (Status.ON_TARGET, Status.NEAREST, "kept")
_FAILED = (Status.FAILED, "rejected")

Causes = Counter[str | None]
"""Items by why they failed, and under None those that did not. Items that needed no writer are left out."""


def causes_in(table: pa.Table) -> Causes:
    causes = Causes()
    for item in (item for row in table.to_pylist() for item in row.get("parts") or [row]):
        status, reason = item.get("status"), item.get("reason")
        if status in _WRITTEN:
            causes[None] += 1
        elif status in _FAILED or reason == Reason.TOO_LONG:
            causes[f"{reason}: {item.get('doubt')}" if reason == Reason.REFUSED else reason] += 1
    return causes


def stop_if_hopeless(causes: Causes, share: float) -> None:
    failures = Counter({cause: items for cause, items in causes.items() if cause})
    if failures.total() >= FAILURES_TO_STOP and failures.total() > share * causes.total():
        commonest = "; ".join(f"{items} {cause}" for cause, items in failures.most_common(3))
        raise UsageError(
            f"{failures.total()} of the first {causes.total()} items failed ({commonest}). Try a few with "
            "--limit 5 --trace to see the replies, or choose another --model. To go on regardless, set "
            "`limits: {failed_share: 1}` in --config."
        )
