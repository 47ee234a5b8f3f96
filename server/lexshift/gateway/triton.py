"""The production backend: the encoder runs in a Triton server, which batches callers together."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from tritonclient.grpc import MAX_GRPC_MESSAGE_SIZE
from tritonclient.grpc import aio as triton
from tritonclient.utils import InferenceServerException

from lexshift.models import triton_contract as contract
from lexshift.models.bundle import Bundle
from lexshift.scoring.batch import Batch, Outputs
from lexshift.scoring.errors import SetupError, UnavailableError
from lexshift.scoring.tokens import TokenSequence

_log = logging.getLogger(__name__)

_ANSWER_SECONDS = 10
# Far above a full queue on a slow processor. It only ends a wait for a Triton that hangs.
_WORK_SECONDS = 900
_CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_GRPC_MESSAGE_SIZE),
    ("grpc.enable_http_proxy", 0),  # Triton is private
    ("grpc.max_reconnect_backoff_ms", 1000),  # notice a restart soon
]


class TritonBackend:
    def __init__(self, address: str) -> None:
        self._address = address
        self._client = triton.InferenceServerClient(address, channel_args=_CHANNEL_OPTIONS)

    async def start(self) -> None:
        if not await self.is_live():
            raise UnavailableError(
                f"no Triton answers at {self._address}; start one, and give its gRPC port"
            )

    async def is_live(self) -> bool:
        try:
            return bool(await self._client.is_server_live(client_timeout=_ANSWER_SECONDS))
        except InferenceServerException:
            return False

    async def load(self, bundle: Bundle) -> contract.Runtime:
        with _translated(bundle):
            if not await self._client.is_model_ready(bundle.name, client_timeout=_ANSWER_SECONDS):
                await self._client.load_model(bundle.name, client_timeout=_WORK_SECONDS)
        canary = TokenSequence((0,), ((0, 1),) * bundle.manifest.architecture.targets)
        _, runtime = await self._infer(bundle, Batch.pack([canary]))
        return runtime

    async def encode(self, bundle: Bundle, batch: Batch) -> Outputs:
        # Triton can hang at shutdown after cancelled requests, so one that was sent runs on.
        outputs, _ = await asyncio.shield(self._infer(bundle, batch))
        return outputs

    async def close(self) -> None:
        await self._client.close()

    async def _infer(self, bundle: Bundle, batch: Batch) -> tuple[Outputs, contract.Runtime]:
        inputs = []
        for name in contract.INPUTS:
            values = getattr(batch, name).reshape(1, -1)
            inputs.append(
                triton.InferInput(name, values.shape, "INT32").set_data_from_numpy(values)
            )
        with _translated(bundle):
            result = await self._client.infer(bundle.name, inputs, client_timeout=_WORK_SECONDS)
        runtime = contract.Runtime.model_validate_json(result.as_numpy(contract.RUNTIME).item())
        if runtime.revision != bundle.revision:
            raise SetupError(
                f"Triton runs revision {runtime.revision} of {bundle.name!r} and the gateway has "
                f"{bundle.revision}; export the model again"
            )
        return np.asarray(result.as_numpy(contract.OUTPUTS)[0], np.float32), runtime


@contextmanager
def _translated(bundle: Bundle) -> Iterator[None]:
    """Triton's messages name its files, so they go to the log and never to a caller."""
    try:
        yield
    except InferenceServerException as error:
        _log.warning("Triton failed on %s: %s", bundle.name, error)
        raise UnavailableError(
            f"Triton could not run {bundle.name!r} ({error.status().removeprefix('StatusCode.')}); "
            "check that it is up and that its repository holds the model from `lexshift export`"
        ) from error
