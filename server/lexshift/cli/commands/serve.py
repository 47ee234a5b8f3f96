"""`lexshift serve`"""

import asyncio
import gc
import signal
from collections.abc import Callable
from functools import partial
from pathlib import Path

import uvloop

from lexshift.backends.local_triton import LocalTritonBackend
from lexshift.backends.logs import log, log_bug, log_to_stderr
from lexshift.backends.protocol import Backend
from lexshift.backends.triton import TritonBackend
from lexshift.cli.options.serve import ServeOptions
from lexshift.gateway.access import is_loopback, load_access
from lexshift.gateway.limits import Capacity
from lexshift.gateway.server import Gateway, GatewaySettings, running_gateway
from lexshift.local.backend import in_process_backend
from lexshift.local.private_gateway import cache_folder
from lexshift.models.bundle import Bundle, find_bundle, missing_partner, shipped_bundles
from lexshift.text.errors import InputError, LexshiftError, NotFoundError
from lexshift.training.export import export_model


def run(options: ServeOptions) -> None:
    settings = _settings(options)
    log_to_stderr()
    uvloop.run(_Process(options, settings).run())


def _settings(options: ServeOptions) -> GatewaySettings:
    access = load_access(
        options.tls_cert, options.tls_key, options.tls_client_ca, options.token_file
    )
    if not (is_loopback(options.listen) or access.is_secure or options.allow_insecure):
        raise InputError(
            f"listening on {options.listen} needs TLS (--tls-cert, --tls-key) and either "
            "--token-file or --tls-client-ca; on a network that you trust, --allow-insecure"
        )
    metrics = options.metrics_listen
    if metrics and not (is_loopback(metrics) or options.allow_open_metrics):
        raise InputError(
            f"metrics on {metrics} would be open to all; confirm with --allow-open-metrics"
        )
    return GatewaySettings(
        bundles=_bundles(options),
        make_backend=_backend(options.triton),
        corpus=options.corpus,
        preload=options.preload,
        access=access,
        capacity=Capacity(options.max_streams, options.max_queued_tokens),
        metrics_listen=metrics,
        canary_seconds=options.canary_seconds,
        drain_seconds=options.drain_seconds,
        cache_bytes=options.cache_mib * 2**20,
        cache_folder=cache_folder(),
    )


def _bundles(options: ServeOptions) -> list[Bundle]:
    added = [
        Bundle.open(Path(each)) if Path(each).is_dir() else find_bundle(each)
        for each in options.bundle
    ]
    bundles = shipped_bundles() + added
    names = dict.fromkeys(bundle.name for bundle in bundles)
    for name in options.offer:
        if name not in names:
            raise NotFoundError(f"unknown model {name!r}; use one of {', '.join(names)}")
    offered = [bundle for bundle in bundles if bundle.name in (options.offer or names)]
    by_revision = {bundle.revision: bundle for bundle in bundles}
    partners = []
    for bundle in offered:
        for name, revision in bundle.partners.items():
            if revision not in by_revision:
                raise NotFoundError(missing_partner(bundle.name, name, revision))
            partners.append(by_revision[revision])
    return partners + offered


def _backend(tritons: tuple[str, ...]) -> Callable[[], Backend]:
    if tritons == ("local",):
        return partial(LocalTritonBackend, partial(export_model, link_backbone=True))
    if "local" in tritons:
        raise InputError("--triton takes either `local` or addresses, not both")
    return partial(TritonBackend, tritons) if tritons else in_process_backend


class _Process:
    """Answers signals: SIGHUP reloads the bundles; SIGTERM drains, and a second ends the drain."""

    def __init__(self, options: ServeOptions, settings: GatewaySettings) -> None:
        self._options = options
        self._settings = settings
        self._reload = asyncio.Event()
        self._gateway: Gateway | None = None

    async def run(self) -> None:
        self._serving = asyncio.create_task(self._serve())
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGHUP, self._reload.set)
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, self._stop)
        await asyncio.wait([self._serving])
        if not self._serving.cancelled():
            self._serving.result()

    def _stop(self) -> None:
        if not self._serving.cancelling():
            log("draining")
            self._serving.cancel()
        elif self._gateway:
            self._cutting_short = asyncio.create_task(self._gateway.server.stop(None))

    async def _serve(self) -> None:
        listen = self._options.listen
        async with running_gateway(self._settings, listen) as gateway:
            self._gateway = gateway
            # With many calls open, the collector would keep walking all that was imported.
            gc.freeze()
            address = f"{listen.rpartition(':')[0]}:{gateway.port}"
            log("listening", address=address, metrics_port=gateway.metrics_port)
            while await self._reload.wait():
                self._reload.clear()
                try:
                    await gateway.catalog.replace(_bundles(self._options))
                except LexshiftError as error:
                    log("reload failed", reason=str(error))
                except Exception as error:
                    log_bug(error)
                else:
                    revisions = {
                        name: each.revision for name, each in gateway.catalog.bundles.items()
                    }
                    log("reloaded", revisions=revisions)
