"""What killed commands leave in a run: half-written files, and staging that never entered the plan."""

import time

from .places import Entry, Place
from .planning import drop_staging, load_plan

# A second command that is at work on the run writes more often than this. If it has only stalled, it stages
# its shards again, or stops and can be resumed.
_QUIET_SECONDS = 2


def drop_leftovers(place: Place) -> None:
    files, staging = place.half_written(), _unplanned(place)
    if not files and not staging:
        return
    time.sleep(_QUIET_SECONDS)
    place.delete(entry.name for entry in files & place.half_written())
    if _unplanned(place) == staging:
        for folder in {entry.name.rpartition("/")[0] for entry in staging}:
            drop_staging(place, folder)


def _unplanned(place: Place) -> set[Entry]:
    next_step = f"staged/{len(load_plan(place).steps):06d}-"
    return {entry for entry in place.list("staged") if entry.name.startswith(next_step)}
