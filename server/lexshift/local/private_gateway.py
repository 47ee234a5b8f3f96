"""Runs a gateway inside this process, on a socket that only this user can reach."""

import asyncio
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import quote

import platformdirs

from lexshift.backends.socket_folder import socket_folder
from lexshift.gateway.server import GatewaySettings, running_gateway


@contextmanager
def private_gateway(settings: GatewaySettings) -> Iterator[str]:
    """Serve for the length of the block, and give the address."""
    with socket_folder() as folder:
        address = f"unix:{quote(os.fsencode(folder))}/gateway"
        with gateway_thread(settings, address):
            yield address


@contextmanager
def gateway_thread(settings: GatewaySettings, listen: str) -> Iterator[None]:
    """Serve on another thread, so that the caller's thread may block or run its own event loop."""
    loop, stack = _event_loop(), AsyncExitStack()
    try:
        starting = stack.enter_async_context(running_gateway(settings, listen))
        asyncio.run_coroutine_threadsafe(starting, loop).result()
        yield
    finally:
        asyncio.run_coroutine_threadsafe(stack.aclose(), loop).result()


def cache_folder() -> Path:
    """Where a gateway keeps figures that later runs can use again."""
    return Path(os.environ.get("LEXSHIFT_CACHE") or platformdirs.user_cache_dir("lexshift"))


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """One for all private gateways: gRPC logs spurious errors when it serves on several loops."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="gateway", daemon=True)
    thread.start()

    def stop() -> None:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()

    # Python aborts if it ends while this thread is still freeing a model's tensors. At exit the
    # newest finalizer runs first, so clients that were never closed still find the loop running.
    weakref.finalize(loop, stop)
    return loop
