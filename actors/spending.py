"""--max-hours and --max-tokens. At a limit no more rows begin, and those in flight are finished and kept."""

import time

from ..rules.errors import Outage
from .settings import LimitSettings

# Several rounds of a paragraph on a full engine. A longer row is given up, and done again by the resume.
_GRACE_SECONDS = 120


class Spending:
    def __init__(self, limits: LimitSettings, began: float) -> None:
        self.tokens = 0
        self.deadline = None if limits.hours is None else began + limits.hours * 3600
        self.limits = limits
        self._stopped_at: float | None = None

    @property
    def stopped(self) -> bool:
        if self._out_of_time() or self.tokens >= (self.limits.tokens or float("inf")):
            self.stop()
        return self._stopped_at is not None

    def stop(self) -> None:
        self._stopped_at = self._stopped_at or time.monotonic()

    def check(self) -> None:
        """Raises once the rows in flight have had their time."""
        if self._stopped_at and time.monotonic() > self._stopped_at + _GRACE_SECONDS:
            raise self.outage()

    def outage(self) -> Outage:
        if self._out_of_time():
            return Outage(f"Stopped at --max-hours {self.limits.hours:g}.")
        return Outage(f"Stopped at --max-tokens {self.limits.tokens or 0:,}, with {self.tokens:,} spent.")

    def _out_of_time(self) -> bool:
        return self.deadline is not None and time.monotonic() >= self.deadline
