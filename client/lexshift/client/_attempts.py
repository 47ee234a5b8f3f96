"""Decides whether a call that broke is taken up again."""

import random
import time

import grpc

from lexshift.client._errors import is_from_gateway, request_id, translate

_FIRST_PAUSE = 0.1
_LONGEST_PAUSE = 2.0


class Attempts:
    """All the attempts at one call. gRPC itself retries only until the gateway first answers."""

    def __init__(self, address: str, timeout: float | None, resume_seconds: float) -> None:
        self.address = address
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._resume_seconds = resume_seconds
        self._is_under_way = False
        self._give_up_at: float | None = None
        self._pause = _FIRST_PAUSE

    @property
    def timeout(self) -> float | None:
        """What is left of the caller's."""
        return None if self._deadline is None else max(self._deadline - time.monotonic(), 0)

    def note_progress(self, *, renews_budget: bool) -> None:
        self._is_under_way = True
        if renews_budget:
            self._give_up_at, self._pause = None, _FIRST_PAUSE

    def pause_or_raise(self, error: grpc.RpcError) -> None:
        """Return when it is time to try again.

        A call that never got going fails at once: its address is wrong, or the gateway said why.
        """
        if request_id(error) and not is_from_gateway(error):
            self._is_under_way = True
        passing = error.code() == grpc.StatusCode.UNAVAILABLE or (
            error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED and is_from_gateway(error)
        )
        now = time.monotonic()
        self._give_up_at = self._give_up_at or now + self._resume_seconds
        if not (passing and self._is_under_way and now < self._give_up_at):
            raise translate(error, self.address, was_under_way=self._is_under_way) from error
        # Jittered, so that the clients of a dead gateway do not all return together.
        pause = self._pause * random.uniform(0.5, 1)
        time.sleep(pause if self.timeout is None else min(pause, self.timeout))
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
