"""The embedded backend: the encoder runs on a thread of the gateway's own process."""

import asyncio
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from lexshift.backends.download import download
from lexshift.backends.protocol import CANARY_SECONDS, canary
from lexshift.models.bundle import Bundle
from lexshift.models.network import Network
from lexshift.models.precision import Placement, named_precision
from lexshift.models.triton_contract import Runtime
from lexshift.text.batch import Batch, Outputs
from lexshift.text.errors import SetupError


@dataclass(frozen=True, eq=False)
class InProcessRunner:
    bundle: Bundle
    network: Network
    runtime: Runtime
    worker: Executor

    async def encode(self, batch: Batch) -> Outputs:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self.worker, self.network.infer, batch)

    async def check(self) -> bool:
        try:
            outputs = await asyncio.wait_for(self.encode(canary(self.bundle)), CANARY_SECONDS)
        except (TimeoutError, RuntimeError):
            return False
        return bool(np.isfinite(outputs).all())


class InProcessBackend:
    def __init__(self) -> None:
        # One pass at a time: torch already spreads a pass over every core.
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="encoder")

    async def start(self) -> None:
        named_precision()  # a misspelt one fails now, not at the first call

    async def load(self, bundle: Bundle) -> InProcessRunner:
        await download(bundle.backbone.files)
        placement = Placement.for_serving(bundle.manifest)
        # On a thread that ends, and its OpenMP team with it. While there are more such threads
        # than cores, they sleep between operations, which slows every pass.
        loader = ThreadPoolExecutor(max_workers=1, thread_name_prefix="loader")
        loading = loader.submit(Network.load, bundle, placement)
        loader.shutdown(wait=False)
        network = await asyncio.wrap_future(loading)
        if Bundle.open(bundle.folder).revision != bundle.revision:
            raise SetupError(f"the bundle of {bundle.name!r} has changed; send the gateway SIGHUP")
        runtime = Runtime(
            revision=bundle.revision, device=placement.device, precision=placement.precision
        )
        return InProcessRunner(bundle, network, runtime, self._worker)

    async def check(self) -> bool:
        return True

    async def close(self) -> None:
        await asyncio.to_thread(self._worker.shutdown, cancel_futures=True)
