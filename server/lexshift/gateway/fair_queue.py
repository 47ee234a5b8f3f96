"""Bounds the work in progress, and shares it fairly among callers."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from typing import Any, TypeVar

from lexshift.text.batch import BATCH_TOKENS

Result = TypeVar("Result")

# Enough for Triton to join requests, and few enough that a newcomer's wait is short.
_QUEUED_BATCHES = 4

# Who the running call is for. The tasks that it starts inherit this.
caller: ContextVar[str] = ContextVar("caller", default="")


class FairQueue:
    """Runs work up to a total `capacity`. Callers with work waiting take turns, one piece each."""

    def __init__(self, capacity: int) -> None:
        self.running = 0
        self.waiting = 0
        self.capacity = capacity
        # The caller whose turn is next comes first.
        self._waiting: dict[str, deque[tuple[int, asyncio.Future[None]]]] = {}

    async def run(
        self, size: int, work: Callable[[], Coroutine[Any, Any, Result]], first: bool = False
    ) -> Result:
        """Cancelled while it waits, the work is dropped. Once started, it runs to its end.

        With `first` it goes before the same caller's other work, though never before another's.
        """
        turn = asyncio.get_running_loop().create_future()
        pieces = self._waiting.setdefault(caller.get(), deque())
        pieces.insert(0 if first else len(pieces), (size, turn))
        self.waiting += size
        self._give_turns()
        try:
            await turn
        except asyncio.CancelledError:
            # The turn may have come in the same instant.
            self._release(0 if turn.cancelled() else size)
            raise
        finally:
            self.waiting -= size

        def finish(task: asyncio.Task[Result]) -> None:
            if not task.cancelled():
                task.exception()  # or asyncio reports that nobody looked
            self._release(size)

        # Work that its caller has left goes on, so it stays counted.
        task = asyncio.create_task(work())
        task.add_done_callback(finish)
        await asyncio.wait([task])
        return task.result()

    def _release(self, size: int) -> None:
        self.running -= size
        self._give_turns()

    def _give_turns(self) -> None:
        while self._waiting:
            name, pieces = next(iter(self._waiting.items()))
            size, turn = pieces[0]
            if not turn.cancelled():
                if self.running and self.running + size > self.capacity:
                    return
                self.running += size
                turn.set_result(None)
            pieces.popleft()
            del self._waiting[name]
            if pieces:
                self._waiting[name] = pieces


class Queues:
    """The two things that calls compete for: room at the backend, and turns for their analysis."""

    def __init__(self, max_queued_tokens: int | None) -> None:
        self._follows_devices = max_queued_tokens is None
        self.tokens = FairQueue(max_queued_tokens or _QUEUED_BATCHES * BATCH_TOKENS)
        # Python runs little of this work in parallel, so more threads would only hold more memory.
        self.analysis = FairQueue(2)

    def make_room(self, batch_tokens: int) -> None:
        """Deepen the backend's queue for a device's batches, unless the operator set its size."""
        if self._follows_devices:
            self.tokens.capacity = max(self.tokens.capacity, _QUEUED_BATCHES * batch_tokens)

    def batch_tokens(self, wanted: int) -> int:
        """Give the size of batch that a device wants, or less so that two fit in the queue."""
        return min(wanted, max(self.tokens.capacity // 2, BATCH_TOKENS))
