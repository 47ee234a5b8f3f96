"""Runs the analysis, which is plain blocking code, on threads that take turns.

A thread works only while it has a turn. It gives the turn up whenever it waits for the encoder or
reaches a checkpoint, and those are also the places where a cancelled call stops.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from lexshift.gateway.fair_queue import FairQueue

Result = TypeVar("Result")

_thread = threading.local()


@dataclass(frozen=True)
class _Request:
    """Work that a thread needs from the event loop."""

    work: Callable[[], Awaitable[Any]]
    answer: Future[Any] = field(default_factory=Future)


def wait_for(work: Callable[[], Awaitable[Result]]) -> Result:
    """On an analysis thread, give up the turn while the event loop does `work`."""
    request = _Request(work)
    _thread.post(request)
    result: Result = request.answer.result()
    return result


def checkpoint() -> None:
    """On an analysis thread, let other callers have their turn, and stop if the call has ended."""
    wait_for(_pause)


async def _pause() -> None:
    await asyncio.sleep(0)


async def run_analysis(turns: FairQueue, analyse: Callable[[], Result]) -> Result:
    """Run `analyse` on a thread of its own, in turns with other callers."""
    loop, outcome = asyncio.get_running_loop(), Future[Result]()
    requests: asyncio.Queue[_Request | None] = asyncio.Queue()  # None says that it has finished
    latest: _Request | None = None
    has_ended = False

    def receive(request: _Request | None) -> None:
        nonlocal latest
        latest = request
        if has_ended and request:
            request.answer.cancel()
        requests.put_nowait(request)

    def work() -> None:
        _thread.post = lambda request: loop.call_soon_threadsafe(receive, request)
        try:
            outcome.set_result(analyse())
        except Exception as error:
            outcome.set_exception(error)
        except BaseException as error:  # a panic in a Rust library, which would keep the turn
            outcome.set_exception(RuntimeError(f"the analysis ended with {type(error).__name__}"))
        with suppress(RuntimeError):  # the gateway may have closed its event loop
            _thread.post(None)

    async def take_turn(resume: Callable[[], None]) -> _Request | None:
        if has_ended:
            return None
        resume()
        return await requests.get()

    resume = threading.Thread(target=work, name="analysis", daemon=True).start
    has_outputs = False
    try:
        while request := await turns.run(1, partial(take_turn, resume), first=has_outputs):
            # What the encoder has answered is finished first, or half-done calls would pile up.
            has_outputs = request.work is not _pause
            resume = partial(request.answer.set_result, await request.work())
        return outcome.result()
    finally:
        has_ended = True
        if latest:
            latest.answer.cancel()  # a thread that is waiting gets CancelledError, and ends
