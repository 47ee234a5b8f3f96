"""The SDK's one exception, and the one place where gRPC's errors become it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import grpc


class Error(Exception):
    """A call failed as a whole. `code` is a gRPC status name, such as "NOT_FOUND"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


@contextmanager
def translated(address: str) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        message = error.details() or error.code().name
        if error.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
            message = f"{address} did not finish in time; raise the timeout"
        elif error.code() == grpc.StatusCode.UNIMPLEMENTED:
            message = f"{address} is not a lexshift gateway, or is too old for this call"
        elif error.code() == grpc.StatusCode.UNAVAILABLE and not _from_gateway(error):
            message = f"cannot reach a gateway at {address}; is `lexshift serve` running there?"
        raise Error(error.code().name, message) from error


def _from_gateway(error: grpc.RpcError) -> bool:
    """The gateway marks its own errors, whose messages are written for people."""
    metadata: Any = error.trailing_metadata() or ()
    return "lexshift-error" in dict(metadata)
