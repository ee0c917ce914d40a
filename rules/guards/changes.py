"""The fault of a rewrite that has lost or added names, numbers or literals."""

from collections.abc import Sequence

from ..outcomes import Fault, Reason

# A figure or name that is only left out is often a minor detail. The checker adds what else it finds.
_RISK_OF_A_LOSS = 0.3


def change_of(reason: Reason, lost: Sequence[str], added: Sequence[str]) -> Fault:
    lists = {"lost": lost, "added": added}
    detail = "; ".join(
        f"{verb} {', '.join(list(dict.fromkeys(items))[:5])}" for verb, items in lists.items() if items
    )
    return Fault(reason, detail, 1.0 if added or reason == Reason.TERM_LOST else _RISK_OF_A_LOSS)
