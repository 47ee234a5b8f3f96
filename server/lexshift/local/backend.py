"""The in-process backend, for gateways that may never run a model."""

import asyncio

from lexshift.backends.protocol import Backend, Runner
from lexshift.local.private_gateway import cache_folder
from lexshift.models.bundle import Bundle


def in_process_backend() -> Backend:
    """Imports torch, which takes seconds. A gateway in front of Triton never needs it."""
    from lexshift.backends.in_process import InProcessBackend

    return InProcessBackend(cache_folder())


class DeferredBackend:
    """Starts the in-process backend when the first model is loaded, so that a search is quick."""

    def __init__(self) -> None:
        self._backend: Backend | None = None
        self._starting = asyncio.Lock()

    async def start(self) -> None:
        pass

    async def load(self, bundle: Bundle) -> Runner:
        async with self._starting:
            if self._backend is None:
                backend = in_process_backend()
                await backend.start()
                self._backend = backend
        return await self._backend.load(bundle)

    async def check(self) -> bool:
        return self._backend is None or await self._backend.check()

    async def close(self) -> None:
        if self._backend:
            await self._backend.close()
