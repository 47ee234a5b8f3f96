"""A client that brings its own gateway."""

import os
import threading
import weakref
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from lexshift.client import Client
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.gateway.limits import DEFAULT_CACHE_MIB
from lexshift.gateway.server import GatewaySettings
from lexshift.local.backend import DeferredBackend
from lexshift.local.corpus import as_index
from lexshift.local.private_gateway import cache_folder, private_gateway
from lexshift.models.bundle import find_bundle, shipped_bundles

PathOrText = str | os.PathLike[str]


def connect(
    corpus: PathOrText | None = None,
    *,
    language: str | None = None,
    model: PathOrText | None = None,
    bundles: Sequence[PathOrText] = (),
    **reader_options: Any,
) -> Client:
    """Start a private gateway in this process, and return a `Client` that is connected to it.

    It works in a script and in a notebook. The gateway stops when the client is closed, as at the
    end of a `with` block, or else when the client is dropped or Python ends.

    Args:
        corpus: An index, or a source of dated texts, which is indexed into a temporary file.
            Without one, calls bring their own usages.
        language: The ISO 639 code of a source's texts, such as "en". An index knows its own.
        model: The model for calls that name none: a shipped model's name, or a bundle's folder.
        bundles: Folders of more bundles, which calls can name beside the shipped models.
        **reader_options: How to read a source. They are the options of `lexshift index`, such as
            `date_column="published"` for `--date-column published`.

    Raises:
        lexshift.text.errors.LexshiftError: The corpus or a bundle cannot be used.
    """
    named = [bundles] if isinstance(bundles, str | os.PathLike) else [*bundles]
    own = [find_bundle(os.fspath(each)) for each in [*named, *([model] if model else [])]]
    if metadata := reader_options.get("metadata"):
        reader_options["metadata"] = Path(metadata).expanduser()
    options = ReaderOptions(**reader_options)
    with ExitStack() as stack:
        index = None
        if corpus is not None:
            index = stack.enter_context(as_index(Path(corpus).expanduser(), language, options))
        settings = GatewaySettings(
            [*shipped_bundles(), *own],
            DeferredBackend,
            index,
            cache_bytes=DEFAULT_CACHE_MIB * 2**20,
            cache_folder=cache_folder(),
        )
        address = stack.enter_context(private_gateway(settings))
        return _PrivateClient(address, own[-1].name if model else None, stack.pop_all())


class _PrivateClient(Client):
    """Owns its gateway, and the temporary index if there is one."""

    def __init__(self, address: str, model: str | None, resources: ExitStack) -> None:
        # A gateway in this process never comes back, so a broken call is not worth resuming.
        super().__init__(address, resume_seconds=0, model=model)
        self._resources = resources
        self._when_dropped = weakref.finalize(self, _release, resources)

    def close(self) -> None:
        """Cancel running calls, and stop the gateway."""
        super().close()
        if self._when_dropped.detach():
            self._resources.close()


def _release(resources: ExitStack) -> None:
    """Stop the gateway of a client that was never closed."""

    def close() -> None:
        # Once Python is ending, it has stopped the backend's threads itself and refuses new work.
        with suppress(RuntimeError):
            resources.close()

    if threading.main_thread().is_alive():
        # The collector may have called us on the gateway's thread, which cannot wait for itself.
        threading.Thread(target=close, name="gateway-closer").start()
    else:
        close()
