"""Drives a bidirectional call from the caller's own thread, and resumes it if it breaks."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from queue import SimpleQueue
from typing import Any

import grpc

from lexshift.client._attempts import Attempts
from lexshift.client._errors import Error
from lexshift.client._requests import Item, UnsendableError, chunks, sendable

# A chunk is about two of the encoder's batches. Two more wait at the gateway, so it never idles.
_ITEMS_PER_CHUNK = 32
_CHUNKS_IN_FLIGHT = 3

StartCall = Callable[[Iterator[Any]], Any]


def exchange(
    attempts: Attempts,
    start_call: StartCall,
    make_request: Callable[[list[Item]], Any],
    items: Iterable[Item | UnsendableError],
) -> Generator[tuple[Any, Any], None, None]:
    """For each item, once and in order: its result (or why it was not sent), and the model's stamp.

    gRPC would pull `items` far ahead on a thread of its own, and hide their exceptions. Here they
    are pulled by whoever reads the results, a few chunks ahead at most.
    """
    stream = _Stream(attempts, start_call)
    sent: deque[list[Item | UnsendableError]] = deque()
    answered = 0

    def answers() -> Iterator[tuple[Any, Any]]:
        nonlocal answered
        try:
            response = stream.receive()
        except Error as error:
            if not answered:
                raise
            message = f"the stream broke after {answered:,} results: {error}"
            raise Error(error.code, message, error.request_id) from error.__cause__
        results = iter(response.results)
        answered += len(sent[0])
        for item in sent.popleft():
            yield item if isinstance(item, UnsendableError) else next(results), response.model

    try:
        for chunk in chunks(items, _ITEMS_PER_CHUNK):
            stream.send(make_request(sendable(chunk)))
            sent.append(chunk)
            if len(sent) == _CHUNKS_IN_FLIGHT:
                yield from answers()
        stream.finish_sending()
        while sent:
            yield from answers()
        stream.await_status()
    finally:
        stream.close()


class _Stream:
    """One response for each request, over as many calls as it takes."""

    def __init__(self, attempts: Attempts, start_call: StartCall) -> None:
        self._attempts = attempts
        self._start_call = start_call
        self._unanswered: deque[Any] = deque()
        self._has_sent_all = False
        self._revision: str | None = None
        self._open()

    def send(self, request: Any) -> None:
        self._unanswered.append(request)
        self._outbox.put(request)

    def finish_sending(self) -> None:
        self._has_sent_all = True
        self._outbox.put(None)

    def receive(self) -> Any:
        while True:
            try:
                response = next(self._call, None)
                break
            except grpc.RpcError as error:
                self.close()
                self._attempts.pause_or_raise(error)
                self._open()
        if response is None:
            raise Error("INTERNAL", f"{self._attempts.address} ended the stream too soon")
        self._revision = self._revision or response.model.revision
        if response.model.revision != self._revision:
            raise Error(
                "ABORTED",
                f"the model went from revision {self._revision} to {response.model.revision} "
                "meanwhile; start again, so as not to mix scores",
            )
        self._unanswered.popleft()
        self._attempts.note_progress(renews_budget=True)
        return response

    def await_status(self) -> None:
        """Let the gateway end the call as OK. Every item is answered, so no failure matters now."""
        self._call.code()

    def close(self) -> None:
        self._outbox.put(None)
        self._call.cancel()

    def _open(self) -> None:
        self._outbox: SimpleQueue[Any] = SimpleQueue()
        for request in self._unanswered:
            self._outbox.put(request)
        if self._has_sent_all:
            self._outbox.put(None)
        self._call = self._start_call(iter(self._outbox.get, None))
