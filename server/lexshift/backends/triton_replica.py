"""One Triton server, as the gateway sees it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from tritonclient.grpc import MAX_GRPC_MESSAGE_SIZE
from tritonclient.grpc import aio as triton
from tritonclient.utils import InferenceServerException

from lexshift.backends.logs import log
from lexshift.backends.protocol import CANARY_SECONDS, canary
from lexshift.models import triton_contract as contract
from lexshift.models.bundle import Bundle
from lexshift.text.batch import Batch, Outputs

_ANSWER_SECONDS = 10
_LOAD_SECONDS = 900
_CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_GRPC_MESSAGE_SIZE),
    ("grpc.enable_http_proxy", 0),  # Triton is private
    ("grpc.max_reconnect_backoff_ms", 1000),  # notice a restart soon
]
OTHER_REVISION = "OTHER_REVISION"


class ReplicaError(Exception):
    """A failed request. It holds only a status name, because Triton's messages name its files."""

    def __init__(self, status: str) -> None:
        super().__init__(status)
        self.status = status


class Replica:
    """The connection to one Triton server, and what is known about the models that work on it."""

    def __init__(self, address: str, label: str) -> None:
        self.label = label  # for logs
        self.tokens = 0  # sent and not yet answered
        # Set when the server or a worker stops answering. Whoever can restart the server clears it.
        self.is_stuck = False
        self._client = triton.InferenceServerClient(address, channel_args=_CHANNEL_OPTIONS)
        # By revision, for each model that is known to work here: Triton's version, and how it runs.
        self._serving: dict[str, tuple[str, contract.Runtime]] = {}
        self._attaching: dict[str, asyncio.Task[str | None]] = {}
        self._requests: set[asyncio.Task[tuple[Outputs, contract.Runtime]]] = set()

    def runtime(self, bundle: Bundle) -> contract.Runtime | None:
        """Tells how the model runs here. Gives None unless it worked when it was last tried."""
        return self._serving[bundle.revision][1] if bundle.revision in self._serving else None

    async def is_live(self) -> bool:
        """Asks whether the server answers. If it does not, its models go out of service."""
        try:
            with _translated():
                return bool(await self._client.is_server_live(client_timeout=_ANSWER_SECONDS))
        except ReplicaError as error:
            self._forget(list(self._serving), error.status)
            return False

    def attach(self, bundle: Bundle) -> asyncio.Task[str | None]:
        """Find the bundle here, loading it if need be. Gives None, or the status of the failure."""
        running = self._attaching.get(bundle.revision)
        if running is None or running.done():
            running = self._attaching[bundle.revision] = asyncio.create_task(self._attach(bundle))
        return running

    async def encode(self, bundle: Bundle, batch: Batch, seconds: float = _LOAD_SECONDS) -> Outputs:
        """Runs a batch. A failure takes the model out of service here, until `attach` succeeds."""
        if bundle.revision not in self._serving:
            raise ReplicaError("UNAVAILABLE")
        version, _ = self._serving[bundle.revision]
        # Triton can hang at shutdown after cancelled requests, so callers never cancel this.
        request = asyncio.create_task(self._infer(bundle.name, version, batch, seconds))
        self._requests.add(request)
        self.tokens += len(batch.input_ids)
        try:
            await asyncio.wait([request])
            if request.cancelled():
                raise ReplicaError("DEADLINE_EXCEEDED")
            outputs, runtime = request.result()
            if runtime.revision != bundle.revision:
                raise ReplicaError(OTHER_REVISION)
            return outputs
        except ReplicaError as error:
            self._forget([bundle.revision], error.status)
            raise
        finally:
            self._requests.discard(request)
            self.tokens -= len(batch.input_ids)

    async def close(self) -> None:
        """Gives up the requests that are under way, and closes the connection."""
        for task in self._attaching.values():
            task.cancel()
        self._abandon_requests()
        await self._client.close()

    async def _attach(self, bundle: Bundle) -> str | None:
        try:
            await self._find(bundle)
        except ReplicaError as first:
            try:
                with _translated():
                    # A killed worker never restarts, while Triton goes on saying that it is ready.
                    if first.status == "INTERNAL":
                        await self._client.unload_model(bundle.name, client_timeout=_ANSWER_SECONDS)
                    await self._client.load_model(bundle.name, client_timeout=_LOAD_SECONDS)
                await self._find(bundle)
            except ReplicaError as second:
                self.is_stuck |= second.status == "DEADLINE_EXCEEDED"
                return OTHER_REVISION if first.status == OTHER_REVISION else second.status
        log("replica serving", replica=self.label, model=bundle.name, revision=bundle.revision)
        return None

    async def _find(self, bundle: Bundle) -> None:
        with _translated():
            model = await self._client.get_model_metadata(
                bundle.name, client_timeout=_ANSWER_SECONDS
            )
        for version in model.versions:
            _, runtime = await self._infer(bundle.name, version, canary(bundle), CANARY_SECONDS)
            if runtime.revision == bundle.revision:
                self._serving[bundle.revision] = version, runtime
                return
        raise ReplicaError(OTHER_REVISION)

    async def _infer(
        self, model: str, version: str, batch: Batch, seconds: float
    ) -> tuple[Outputs, contract.Runtime]:
        inputs = []
        for name in contract.INPUTS:
            values = getattr(batch, name).reshape(1, -1)
            inputs.append(
                triton.InferInput(name, values.shape, "INT32").set_data_from_numpy(values)
            )
        with _translated():
            result = await self._client.infer(model, inputs, version, client_timeout=seconds)
        runtime = contract.Runtime.model_validate_json(result.as_numpy(contract.RUNTIME).item())
        return np.asarray(result.as_numpy(contract.OUTPUTS)[0], np.float32), runtime

    def _forget(self, revisions: list[str], status: str) -> None:
        for revision in revisions:
            if self._serving.pop(revision, None):
                log("replica failed", replica=self.label, revision=revision, status=status)
        # Triton answers INTERNAL for a worker that has died or has been stopped.
        self.is_stuck |= status in {"INTERNAL", "DEADLINE_EXCEEDED"}
        # A server that hangs, or whose machine is gone, would never fail its requests itself.
        if status == "DEADLINE_EXCEEDED":
            self._abandon_requests()

    def _abandon_requests(self) -> None:
        for request in self._requests:
            request.cancel()


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except InferenceServerException as error:
        raise ReplicaError(str(error.status()).removeprefix("StatusCode.")) from error
