"""Connects a command to a gateway: the one that `--server` names, or a private one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexshift.client import Client
from lexshift.gateway.backend import Backend
from lexshift.gateway.server import Settings, private_gateway
from lexshift.models.bundle import DEFAULT_MODEL, find_bundle, with_shipped_partners


@contextmanager
def connect(
    server: str | None, model: str | None, corpus: Path | None = None, default: str = DEFAULT_MODEL
) -> Iterator[tuple[Client, str | None]]:
    """A client, and the name by which its gateway knows `model`."""
    if server:
        with Client(server) as client:
            yield client, model
        return
    bundle = find_bundle(model, default)
    settings = Settings(with_shipped_partners([bundle]), in_process_backend, corpus)
    with private_gateway(settings) as address, Client(address) as client:
        yield client, bundle.name


def in_process_backend() -> Backend:
    # torch takes seconds to import, and a client or a gateway in front of Triton never needs it.
    from lexshift.gateway.in_process import InProcessBackend

    return InProcessBackend()
