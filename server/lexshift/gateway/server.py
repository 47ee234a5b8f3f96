"""Starts and stops the gateway."""

import asyncio
import tempfile
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import grpc

from lexshift.corpus.index import CorpusIndex
from lexshift.gateway.backend import Backend
from lexshift.gateway.catalog import Catalog
from lexshift.gateway.servicer import Servicer
from lexshift.models.bundle import Bundle
from lexshift.scoring.errors import SetupError
from lexshift.v1.lexshift_pb2_grpc import add_LexshiftServiceServicer_to_server

_GRACE_SECONDS = 10


@dataclass(frozen=True)
class Settings:
    bundles: Sequence[Bundle]
    # Called on the gateway's event loop, which a Triton client has to belong to.
    make_backend: Callable[[], Backend]
    corpus: Path | None = None
    preload: Sequence[str] = ()


@asynccontextmanager
async def running_gateway(settings: Settings, listen: str) -> AsyncIterator[int]:
    """Serve for the length of the block, which gets the port that was bound."""
    async with AsyncExitStack() as stack:
        corpus = CorpusIndex(settings.corpus) if settings.corpus else None
        if corpus:
            stack.callback(corpus.close)
        # With port reuse on, a second gateway would silently take half of this one's calls.
        server = grpc.aio.server(options=[("grpc.so_reuseport", 0)])
        try:
            port = server.add_insecure_port(listen)
        except RuntimeError as error:
            raise SetupError(f"cannot listen on {listen}; is it in use?") from error

        backend = settings.make_backend()
        stack.push_async_callback(backend.close)
        await backend.start()
        catalog = Catalog(settings.bundles, backend)
        for bundle in [catalog.bundle(name) for name in settings.preload]:
            await catalog.load(bundle)

        add_LexshiftServiceServicer_to_server(Servicer(catalog, corpus), server)
        await server.start()
        stack.push_async_callback(server.stop, _GRACE_SECONDS)
        yield port


@contextmanager
def private_gateway(settings: Settings) -> Iterator[str]:
    """Serve on another thread, at an address that only this user can reach."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="gateway", daemon=True)
    thread.start()
    stack = AsyncExitStack()
    with tempfile.TemporaryDirectory(prefix="lexshift-") as folder:
        address = f"unix:{folder}/gateway"
        try:
            starting = stack.enter_async_context(running_gateway(settings, address))
            asyncio.run_coroutine_threadsafe(starting, loop).result()
            yield address
        finally:
            asyncio.run_coroutine_threadsafe(stack.aclose(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
