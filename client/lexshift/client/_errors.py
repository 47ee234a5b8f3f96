"""The SDK's one exception, and the one place where gRPC's errors become it."""

from typing import Any

import grpc


class Error(Exception):
    """A call failed as a whole.

    `code` is a gRPC status name, such as "NOT_FOUND". `request_id` finds the call in the
    gateway's log, if the call got that far.
    """

    def __init__(self, code: str, message: str, request_id: str | None = None) -> None:
        super().__init__(code, message, request_id)
        self.code = code
        self.message = message
        self.request_id = request_id

    def __str__(self) -> str:
        return self.message


def translate(error: grpc.RpcError, address: str, *, was_under_way: bool = False) -> Error:
    """`was_under_way` means that the gateway had answered, so the settings are not at fault."""
    message = error.details() or error.code().name
    if error.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
        message = f"{address} did not finish in time; raise the timeout"
    elif error.code() == grpc.StatusCode.UNIMPLEMENTED:
        message = f"{address} is not a lexshift gateway, or is too old for this call"
    elif error.code() == grpc.StatusCode.UNAVAILABLE and not is_from_gateway(error):
        message = (
            f"the connection to {address} was lost, and the gateway did not come back"
            if was_under_way
            else f"cannot reach a gateway at {address}; check that `lexshift serve` runs there, "
            "with matching TLS settings"
        )
    return Error(error.code().name, message, request_id(error))


def is_from_gateway(error: grpc.RpcError) -> bool:
    """The gateway marks its own errors, whose messages are written for people."""
    metadata: Any = error.trailing_metadata() or ()
    return "lexshift-error" in dict(metadata)


def request_id(call: Any) -> str | None:
    found: str | None = dict(call.initial_metadata() or ()).get("x-request-id")
    return found
