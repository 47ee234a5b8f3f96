"""The progress of a long study, counted in usages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lexshift.analysis.encoder import OnProgress


class Progress:
    """Tells a caller how far a study is, and lets the caller hold it up or stop it.

    `checkpoint` is called between short pieces of work. It may wait, or raise to end the study.
    """

    def __init__(
        self, report: OnProgress = lambda *_: None, checkpoint: Callable[[], None] = lambda: None
    ) -> None:
        self._report = report
        self.checkpoint = checkpoint
        self._done = self._total = 0

    def expect(self, usages: int) -> None:
        """Say that so many usages are still to be read."""
        self._total = self._done + usages
        self.heartbeat()

    def heartbeat(self) -> None:
        """Show that the study is alive, while it does other work than encoding."""
        if self._total:
            self._report(self._done, self._total)
        self.checkpoint()

    @contextmanager
    def part(self, usages: int) -> Iterator[OnProgress]:
        """Count so many usages as read during the block, which gets a callback for its steps."""
        self._total = max(self._total, self._done + usages)
        yield lambda done, total: self._report(self._done + usages * done // total, self._total)
        self._done += usages
        self.heartbeat()
