"""`lexshift serve`"""

import asyncio
import signal
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lexshift.cli.connection import in_process_backend
from lexshift.cli.output import note
from lexshift.gateway.backend import Backend
from lexshift.gateway.local_triton import LocalTritonBackend
from lexshift.gateway.server import Settings, running_gateway
from lexshift.gateway.triton import TritonBackend
from lexshift.models.bundle import Bundle, shipped_bundles
from lexshift.training.export import export_model


def run(arguments: Namespace) -> None:
    bundles = shipped_bundles() + [Bundle.open(Path(folder)) for folder in arguments.bundle]
    settings = Settings(bundles, _backend(arguments.triton), arguments.corpus, arguments.preload)
    asyncio.run(_serve(settings, arguments.listen))


def _backend(triton: str | None) -> Callable[[], Backend]:
    if triton == "local":
        return partial(LocalTritonBackend, partial(export_model, link_backbone=True))
    return partial(TritonBackend, triton) if triton else in_process_backend


async def _serve(settings: Settings, listen: str) -> None:
    serving = asyncio.create_task(_listen(settings, listen))
    for number in (signal.SIGINT, signal.SIGTERM):
        # A second signal must not interrupt the clean-up that the first began.
        asyncio.get_running_loop().add_signal_handler(
            number, lambda: serving.cancelling() or serving.cancel()
        )
    await asyncio.wait([serving])
    if not serving.cancelled():
        serving.result()


async def _listen(settings: Settings, listen: str) -> None:
    async with running_gateway(settings, listen) as port:
        note(f"listening on {listen.rpartition(':')[0]}:{port}")
        await asyncio.Event().wait()
