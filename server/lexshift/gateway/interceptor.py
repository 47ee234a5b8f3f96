"""What happens around every call: its token, its id, its status, its log line and its metrics."""

import asyncio
import re
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from lexshift.backends.logs import log, log_bug
from lexshift.gateway.access import Access
from lexshift.gateway.admission import Admission
from lexshift.gateway.codec.requests import next_request
from lexshift.gateway.metrics import Metrics
from lexshift.text import errors

CallContext = grpc.aio.ServicerContext[Any, Any]

_STATUS = {
    errors.InputError: grpc.StatusCode.INVALID_ARGUMENT,
    errors.NotFoundError: grpc.StatusCode.NOT_FOUND,
    errors.SetupError: grpc.StatusCode.FAILED_PRECONDITION,
    errors.UnavailableError: grpc.StatusCode.UNAVAILABLE,
    errors.OverloadError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    errors.AccessError: grpc.StatusCode.UNAUTHENTICATED,
}
# Lets a client tell our UNAVAILABLE from a lost connection.
_OUR_ERROR = (("lexshift-error", "1"),)
_REQUEST_ID = "x-request-id"
# Probes carry no token, and would fill the log.
_OPEN_SERVICE = "/grpc.health.v1.Health/"


class CallInterceptor(grpc.aio.ServerInterceptor):
    def __init__(self, access: Access, admission: Admission, metrics: Metrics) -> None:
        self._access = access
        self._admission = admission
        self._metrics = metrics

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        handler = await continuation(handler_call_details)
        if handler is None or handler_call_details.method.startswith(_OPEN_SERVICE):
            return handler
        method = handler_call_details.method.rpartition("/")[2]

        # Requests arrive as bytes, so that nothing is parsed before the token is checked.
        async def unary(request: bytes, context: CallContext) -> Any:
            async with self._call(method, context):
                return await handler.unary_unary(handler.request_deserializer(request), context)

        async def stream(requests: AsyncIterator[bytes], context: CallContext) -> None:
            try:
                self._admission.check(context.peer())
            except errors.OverloadError as error:
                # Under overload most calls end here, so they get no headers and no log line.
                status = _STATUS[type(error)]
                self._metrics.count_call(method, status.name, 0)
                await context.abort(status, str(error), _OUR_ERROR)
            parsed = (handler.request_deserializer(request) async for request in requests)
            async with self._call(method, context):
                if handler.stream_stream:
                    responses = handler.stream_stream(parsed, context)
                elif (request := await next_request(parsed)) is not None:
                    responses = handler.unary_stream(request, context)
                else:
                    raise errors.InputError("the call sent no request")
                async with aclosing(responses):
                    async for response in responses:
                        await context.write(response)

        if handler.response_streaming:
            return grpc.stream_stream_rpc_method_handler(stream, None, handler.response_serializer)
        return grpc.unary_unary_rpc_method_handler(unary, None, handler.response_serializer)

    @asynccontextmanager
    async def _call(self, method: str, context: CallContext) -> AsyncIterator[None]:
        metadata: Any = context.invocation_metadata() or ()
        headers = dict(metadata)
        request_id = headers.get(_REQUEST_ID, "")
        if not re.fullmatch(r"[\w-]{1,64}", request_id, re.ASCII):
            request_id = uuid.uuid4().hex
        started = time.monotonic()
        status, message = grpc.StatusCode.CANCELLED, ""
        try:
            # Headers also commit the call: clients retry a connection, not a failed download.
            await context.send_initial_metadata(((_REQUEST_ID, request_id),))
            if not self._access.admits(headers.get("authorization", "")):
                raise errors.AccessError("the gateway needs a valid bearer token")
            yield
            status = grpc.StatusCode.OK
        except errors.LexshiftError as error:
            status, message = _STATUS[type(error)], str(error)
        except DecodeError:
            status, message = grpc.StatusCode.INVALID_ARGUMENT, "a request is not a valid message"
        except (grpc.aio.BaseError, asyncio.InvalidStateError):
            pass  # the caller left while we wrote
        except Exception as error:
            log_bug(error, request_id=request_id)
            status, message = grpc.StatusCode.INTERNAL, f"the gateway failed on call {request_id}"
        finally:
            seconds = time.monotonic() - started
            self._metrics.count_call(method, status.name, seconds)
            log(
                "call",
                request_id=request_id,
                method=method,
                status=status.name,
                seconds=round(seconds, 3),
            )
        if message:
            await context.abort(status, message, _OUR_ERROR)
