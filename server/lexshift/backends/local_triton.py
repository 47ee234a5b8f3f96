"""The backend for `--triton local`: a private Triton that the gateway starts, mends and stops."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path

from lexshift.backends.download import download
from lexshift.backends.logs import log
from lexshift.backends.protocol import Runner
from lexshift.backends.socket_folder import socket_folder
from lexshift.backends.triton import TritonBackend
from lexshift.backends.tritonserver import TritonServer, private_flags
from lexshift.models.bundle import Bundle
from lexshift.text.errors import SetupError

_START_SECONDS = 120


class LocalTritonBackend(TritonBackend):
    """Owns a private Triton, and has `export` add each model to it on first use."""

    def __init__(self, export: Callable[[Bundle, Path], None]) -> None:
        self._export = export
        self._folder = socket_folder()
        self._repository = Path(self._folder.name, "models")
        self._server: TritonServer | None = None
        # Whoever reaches Triton can make it load code, so it gets a socket in a folder that only
        # this user can enter. Triton appends ":PORT" to any address, here to the file's name.
        socket = f"unix:{self._folder.name}/triton"
        self._flags = [
            *private_flags(self._repository),
            f"--grpc-address={socket}",
            "--grpc-port=1",
        ]
        super().__init__([f"{socket}:1"])

    async def start(self) -> None:
        self._repository.mkdir()
        self._server = TritonServer(Path(self._folder.name), self._flags)
        deadline = time.monotonic() + _START_SECONDS
        while not await super().check():
            if not self._server.is_running() or time.monotonic() > deadline:
                raise SetupError("the local Triton did not start; see its messages above")
            await asyncio.sleep(0.1)

    async def load(self, bundle: Bundle) -> Runner:
        await download(bundle.backbone.files)
        await asyncio.to_thread(self._export, bundle, self._repository)
        return await super().load(bundle)

    async def check(self) -> bool:
        """Replaces a Triton that has ended or hangs. The canaries then load its models again."""
        (replica,) = self._replicas.values()
        # Triton cannot unload a model whose worker hangs, so the whole server has to go.
        if self._server is not None and (replica.is_stuck or not self._server.is_running()):
            log("restarting the local Triton", reason="stuck" if replica.is_stuck else "ended")
            self._server.stop()
            replica.is_stuck = False
            self._server = TritonServer(Path(self._folder.name), self._flags)
        return await super().check()

    async def close(self) -> None:
        await super().close()
        if self._server is not None:
            self._server.stop()
        self._folder.cleanup()
