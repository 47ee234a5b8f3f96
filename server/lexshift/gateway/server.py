"""Starts and stops the gateway."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import grpc
from grpc_health.v1 import health as grpc_health
from grpc_reflection.v1alpha import reflection

from lexshift.backends.protocol import Backend
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.gateway.access import Access
from lexshift.gateway.admission import Admission
from lexshift.gateway.catalog import Catalog
from lexshift.gateway.health import SERVICE, Health
from lexshift.gateway.interceptor import CallInterceptor
from lexshift.gateway.limits import MAX_MESSAGE_BYTES, Capacity
from lexshift.gateway.metrics import Metrics
from lexshift.gateway.servicer import Servicer
from lexshift.gateway.vector_cache import VectorCache
from lexshift.models.bundle import Bundle
from lexshift.text.errors import SetupError
from lexshift.v1.lexshift_pb2_grpc import add_LexshiftServiceServicer_to_server

_OPTIONS = [
    # With port reuse on, a second gateway would silently take half of this one's calls.
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # A fixed window: gRPC would otherwise buffer ever more of what a fast writer sends ahead.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", 2**19),
    # By default, a client that pings during a long silent call is cut off.
    ("grpc.http2.min_ping_interval_without_data_ms", 500),
    ("grpc.keepalive_permit_without_calls", 1),
    # Frees the streams of callers who vanished.
    ("grpc.keepalive_time_ms", 60_000),
]


@dataclass(frozen=True)
class GatewaySettings:
    bundles: Sequence[Bundle]
    # Called on the gateway's event loop, which a Triton client has to belong to.
    make_backend: Callable[[], Backend]
    corpus: Path | None = None
    preload: Sequence[str] = ()
    access: Access = field(default_factory=Access)
    capacity: Capacity = field(default_factory=Capacity)
    metrics_listen: str | None = None
    canary_seconds: float = 5
    drain_seconds: float = 0
    cache_bytes: int = 0  # for the encoders' outputs
    cache_folder: Path | None = None  # for the vectors of the corpus's usages


@dataclass(frozen=True)
class Gateway:
    server: grpc.aio.Server
    catalog: Catalog
    port: int
    metrics_port: int | None


@asynccontextmanager
async def running_gateway(settings: GatewaySettings, listen: str) -> AsyncIterator[Gateway]:
    """Serve for the length of the block, and then let running calls finish."""
    async with AsyncExitStack() as stack:
        corpus = CorpusIndex(settings.corpus) if settings.corpus else None
        if corpus:
            stack.callback(corpus.close)
        admission, health = Admission(settings.capacity), Health()
        metrics = Metrics(admission, lambda: health.is_serving)
        server = grpc.aio.server(
            interceptors=[CallInterceptor(settings.access, admission, metrics)], options=_OPTIONS
        )
        port = _bind(server, listen, settings.access)
        metrics_port = None
        if settings.metrics_listen:
            metrics_port = stack.enter_context(metrics.served(settings.metrics_listen))

        backend = settings.make_backend()
        stack.push_async_callback(backend.close)
        await backend.start()
        catalog = Catalog(settings.bundles, backend, admission.queues, settings.cache_bytes)
        for name in settings.preload:
            await catalog.preload(name)

        vectors = VectorCache(settings.cache_folder) if settings.cache_folder else None
        servicer = Servicer(catalog, corpus, vectors, admission, metrics)
        add_LexshiftServiceServicer_to_server(servicer, server)
        health.add_to(server)
        services = [SERVICE, grpc_health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(services, server)
        await health.set(True)
        await server.start()
        # The canaries go on during the drain, because they also repair replicas.
        stack.callback(asyncio.create_task(health.watch(catalog, settings.canary_seconds)).cancel)
        stack.push_async_callback(_drain, server, admission, settings.drain_seconds)
        stack.push_async_callback(health.leave)
        yield Gateway(server, catalog, port, metrics_port)


async def _drain(server: grpc.aio.Server, admission: Admission, seconds: float) -> None:
    """Wait for our own calls only: a health watcher would stay for ever."""
    stopping = asyncio.create_task(server.stop(seconds))
    await asyncio.wait([stopping], timeout=1)
    while admission.open_streams and not stopping.done():
        await asyncio.wait([stopping], timeout=1)
    await asyncio.gather(stopping, server.stop(1))


def _bind(server: grpc.aio.Server, listen: str, access: Access) -> int:
    try:
        if access.credentials:
            return server.add_secure_port(listen, access.credentials)
        return server.add_insecure_port(listen)
    except RuntimeError as error:
        raise SetupError(f"cannot listen on {listen}; is it in use?") from error
