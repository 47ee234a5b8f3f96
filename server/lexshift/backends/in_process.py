"""The embedded backend: the encoder runs on threads of the gateway's own process."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lexshift.backends.download import download
from lexshift.backends.protocol import CANARY_SECONDS, canary
from lexshift.models.bundle import Bundle
from lexshift.models.network import Network
from lexshift.models.precision import Placement, named_precision
from lexshift.models.streams import Streams
from lexshift.models.triton_contract import Runtime
from lexshift.models.weight_cache import WeightCache
from lexshift.text.batch import Batch, Outputs
from lexshift.text.errors import SetupError


@dataclass(frozen=True, eq=False)
class InProcessRunner:
    """Runs one revision of one model in this process."""

    bundle: Bundle
    network: Network
    runtime: Runtime
    streams: Streams

    async def encode(self, batch: Batch) -> Outputs:
        passes = self.streams.submit(self.network, batch)
        return np.concatenate(await asyncio.gather(*map(asyncio.wrap_future, passes)))

    async def check(self) -> bool:
        try:
            outputs = await asyncio.wait_for(self.encode(canary(self.bundle)), CANARY_SECONDS)
        except (TimeoutError, RuntimeError):
            return False
        return bool(np.isfinite(outputs).all())


class InProcessBackend:
    """Loads models into this process. Those on one device share its streams."""

    def __init__(self, cache_folder: Path | None = None) -> None:
        self._cache = WeightCache(cache_folder) if cache_folder else None
        self._streams: dict[str, Streams] = {}

    async def start(self) -> None:
        named_precision()  # a misspelt one fails now, not at the first call

    async def load(self, bundle: Bundle) -> InProcessRunner:
        await download(bundle.backbone.files)
        placement = Placement.for_serving(bundle.manifest)
        # Loading has a thread that ends, so that the OpenMP threads which help it end too.
        loader = ThreadPoolExecutor(max_workers=1, thread_name_prefix="loader")
        loading = loader.submit(Network.load, bundle, placement, self._cache)
        loader.shutdown(wait=False)
        network = await asyncio.wrap_future(loading)
        if Bundle.open(bundle.folder).revision != bundle.revision:
            raise SetupError(f"the bundle of {bundle.name!r} has changed; send the gateway SIGHUP")
        if placement.device not in self._streams:
            self._streams[placement.device] = Streams(placement.device)
        streams = self._streams[placement.device]
        runtime = Runtime(
            revision=bundle.revision,
            device=placement.device,
            precision=placement.precision,
            batch_tokens=streams.batch_tokens,
        )
        return InProcessRunner(bundle, network, runtime, streams)

    async def check(self) -> bool:
        return True

    async def close(self) -> None:
        for streams in self._streams.values():
            await asyncio.to_thread(streams.close)
