"""Refuses at once the calls that the gateway has no room for."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lexshift.gateway.fair_queue import Queues, caller
from lexshift.gateway.limits import Capacity
from lexshift.text.errors import OverloadError

# Claims so many more bytes, until the call ends.
Reserve = Callable[[int], None]


class Admission:
    def __init__(self, capacity: Capacity) -> None:
        self.capacity = capacity
        self.queues = Queues(capacity.max_queued_tokens)
        self.open_streams = 0
        self.held_bytes = 0
        self._streams_by_caller: Counter[str] = Counter()

    def check(self, name: str) -> None:
        """Raise if the caller could not open a call now."""
        # A quarter of the places is kept for callers who have none.
        kept = self.capacity.max_streams // 4 if name in self._streams_by_caller else 0
        if self.open_streams >= self.capacity.max_streams - kept:
            raise OverloadError("the gateway has all the calls that it can take; try again shortly")
        if self._streams_by_caller[name] >= self.capacity.max_streams_per_caller:
            raise OverloadError(
                f"one connection may have {self.capacity.max_streams_per_caller} open calls; "
                "let some finish"
            )

    @contextmanager
    def stream(self, name: str) -> Iterator[Reserve]:
        """Hold a place for one of a caller's calls."""
        self.check(name)
        reserved = 0

        def reserve(size: int) -> None:
            nonlocal reserved
            if self.held_bytes + size > self.capacity.max_held_bytes:
                raise OverloadError("the gateway has no memory to spare for this call; try again")
            reserved += size
            self.held_bytes += size

        caller.set(name)
        self.open_streams += 1
        self._streams_by_caller[name] += 1
        try:
            yield reserve
        finally:
            self.held_bytes -= reserved
            self.open_streams -= 1
            self._streams_by_caller[name] -= 1
            if not self._streams_by_caller[name]:
                del self._streams_by_caller[name]
