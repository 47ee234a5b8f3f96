"""The embedded backend: the encoder runs on a thread of the gateway's own process."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from lexshift.gateway.download import download
from lexshift.models.bundle import Bundle
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.models.triton_contract import Runtime
from lexshift.scoring.batch import Batch, Outputs


class InProcessBackend:
    def __init__(self) -> None:
        self._networks: dict[str, Network] = {}
        # One pass at a time: torch already spreads a pass over every core.
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="encoder")

    async def start(self) -> None:
        self._placement = Placement.choose()

    async def load(self, bundle: Bundle) -> Runtime:
        await download(bundle.backbone.files)
        placement = self._placement
        self._networks[bundle.name] = await asyncio.to_thread(Network.load, bundle, placement)
        return Runtime(
            revision=bundle.revision, device=placement.device, precision=placement.precision
        )

    async def encode(self, bundle: Bundle, batch: Batch) -> Outputs:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._worker, self._networks[bundle.name].infer, batch)

    async def close(self) -> None:
        await asyncio.to_thread(self._worker.shutdown, cancel_futures=True)
