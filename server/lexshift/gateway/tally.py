"""A long call's progress, in usages."""

from collections.abc import Iterator
from contextlib import contextmanager

from lexshift.gateway.catalog import OnProgress


class Tally:
    def __init__(self, report: OnProgress) -> None:
        self._report = report
        self._done = self._total = 0

    def expect(self, usages: int) -> None:
        """So many are still to come."""
        self._total = self._done + usages
        self.beat()

    def beat(self) -> None:
        """Show that the call is alive, while it does something else than encode."""
        if self._total:
            self._report(self._done, self._total)

    @contextmanager
    def part(self, usages: int) -> Iterator[OnProgress]:
        yield lambda done, total: self._report(self._done + usages * done // total, self._total)
        self._done += usages
        self.beat()
