"""Connects a command to a gateway: the one that `--server` names, or a private one."""

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from lexshift.backends.protocol import Backend
from lexshift.client import Client, Tls
from lexshift.gateway.limits import DEFAULT_CACHE_MIB
from lexshift.gateway.server import Settings, private_gateway
from lexshift.models.bundle import DEFAULT_MODEL, find_bundle, with_shipped_partners


@contextmanager
def connect(
    arguments: Namespace, corpus: Path | None = None, default: str = DEFAULT_MODEL
) -> Iterator[tuple[Client, str | None]]:
    """A client, and the name by which its gateway knows `--model`."""
    if getattr(arguments, "server", None):
        with _remote_client(arguments) as client:
            yield client, arguments.model
        return
    bundle = find_bundle(arguments.model, default)
    settings = Settings(
        with_shipped_partners([*map(find_bundle, arguments.partner), bundle]),
        in_process_backend,
        corpus,
        cache_bytes=DEFAULT_CACHE_MIB * 2**20,
        cache_folder=cache_folder(),
    )
    with private_gateway(settings) as address, Client(address) as client:
        yield client, bundle.name


def cache_folder() -> Path:
    return Path(os.environ.get("LEXSHIFT_CACHE") or platformdirs.user_cache_dir("lexshift"))


def _remote_client(arguments: Namespace) -> Client:
    files = (arguments.tls_ca, arguments.tls_cert, arguments.tls_key)
    tls = (
        Tls(*(path and path.read_bytes() for path in files))
        if arguments.tls or any(files)
        else None
    )
    token = arguments.token_file and arguments.token_file.read_text("utf-8-sig", errors="replace")
    return Client(arguments.server, tls=tls, token=token)


def in_process_backend() -> Backend:
    # torch takes seconds to import, and a client or a gateway in front of Triton never needs it.
    from lexshift.backends.in_process import InProcessBackend

    return InProcessBackend()
