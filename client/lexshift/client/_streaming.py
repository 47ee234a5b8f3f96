"""Drives a bidirectional call from the caller's own thread."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from queue import SimpleQueue
from typing import Any

from lexshift.client._errors import Error, translated
from lexshift.client._requests import Item, UnsendableError, chunks, sendable

# A chunk is about two of the encoder's batches. Two more wait at the gateway, so it never idles.
_ITEMS_PER_CHUNK = 32
_CHUNKS_IN_FLIGHT = 3


def exchange(
    address: str,
    start_call: Callable[[Iterator[Any]], Any],
    make_request: Callable[[list[Item]], Any],
    items: Iterable[Item | UnsendableError],
) -> Generator[tuple[Any, Any], None, None]:
    """For each item in order: its result (or why it was not sent), and the model's stamp.

    gRPC would pull `items` far ahead on a thread of its own, and hide their exceptions. Here they
    are pulled by whoever reads the results, a few chunks ahead at most.
    """
    outbox: SimpleQueue[Any] = SimpleQueue()
    unanswered: deque[list[Item | UnsendableError]] = deque()
    call = start_call(iter(outbox.get, None))

    def answers() -> Iterator[tuple[Any, Any]]:
        with translated(address):
            response = next(call, None)
        if response is None:
            raise Error("INTERNAL", f"{address} ended the stream with items unanswered")
        results = iter(response.results)
        for item in unanswered.popleft():
            yield item if isinstance(item, UnsendableError) else next(results), response.model

    try:
        for chunk in chunks(items, _ITEMS_PER_CHUNK):
            outbox.put(make_request(sendable(chunk)))
            unanswered.append(chunk)
            if len(unanswered) == _CHUNKS_IN_FLIGHT:
                yield from answers()
        outbox.put(None)
        while unanswered:
            yield from answers()
        with translated(address):
            next(call, None)  # the call's status
    finally:
        outbox.put(None)
        call.cancel()
