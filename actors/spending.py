"""--max-hours and --max-tokens. At a limit no more rows begin, and those in flight are finished and kept."""

import json
import os
import time
from contextlib import suppress

from ..corpus.places import Place
from ..rules.errors import Outage
from .settings import LimitSettings

# Several rounds of a paragraph on a full engine. A longer row is given up, and done again by the resume.
_GRACE_SECONDS = 120
_SECONDS_BETWEEN_SAVES = 10
_SPENT = ".submission.json"


class Spending:
    """Commands with the same LEVELMILL_SUBMISSION share one allowance, which the run's `place` keeps."""

    def __init__(self, limits: LimitSettings, began: float, place: Place) -> None:
        self.limits, self.tokens = limits, 0
        self._place, self._submission = place, os.environ.get("LEVELMILL_SUBMISSION")
        self._stopped_at: float | None = None
        self._next_save = 0.0
        clock = time.time() - time.monotonic()
        self._began = clock + began
        if self._submission and place.find(_SPENT):
            spent = json.loads(place.read(_SPENT))
            if spent["submission"] == self._submission:
                self._began, self.tokens = spent["began"], spent["tokens"]
        self.deadline = None if limits.hours is None else self._began - clock + limits.hours * 3600

    @property
    def stopped(self) -> bool:
        if self._out_of_time() or self.tokens >= (self.limits.tokens or float("inf")):
            self.stop()
        return self._stopped_at is not None

    @property
    def unsaved(self) -> bool:
        return bool(self._submission) and time.monotonic() >= self._next_save

    def save(self) -> None:
        if self._submission:
            self._next_save = time.monotonic() + _SECONDS_BETWEEN_SAVES
            spent = {"submission": self._submission, "began": self._began, "tokens": self.tokens}
            with suppress(Outage):  # the next save makes up for it
                self._place.replace(_SPENT, json.dumps(spent).encode())

    def stop(self) -> None:
        self._stopped_at = self._stopped_at or time.monotonic()

    def check(self) -> None:
        """Raises once the rows in flight have had their time."""
        if self._stopped_at and time.monotonic() > self._stopped_at + _GRACE_SECONDS:
            raise self.outage()

    def outage(self) -> Outage:
        whose = f" A LEVELMILL_SUBMISSION other than {self._submission} starts afresh." * bool(
            self._submission
        )
        if self._out_of_time():
            return Outage(f"Stopped at --max-hours {self.limits.hours:g}.{whose}")
        return Outage(
            f"Stopped at --max-tokens {self.limits.tokens or 0:,}, with {self.tokens:,} spent.{whose}"
        )

    def _out_of_time(self) -> bool:
        return self.deadline is not None and time.monotonic() >= self.deadline
