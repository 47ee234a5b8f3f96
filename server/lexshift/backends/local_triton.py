"""Runs the real `tritonserver` from NVIDIA's PyTriton wheel as a child process."""

import asyncio
import os
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from lexshift.backends.download import download
from lexshift.backends.logs import log
from lexshift.backends.protocol import Runner
from lexshift.backends.triton import TritonBackend
from lexshift.models.bundle import Bundle
from lexshift.text.errors import SetupError

_START_SECONDS = 120
_STOP_SECONDS = 10
# Asks Linux for SIGTERM when the parent dies (PR_SET_PDEATHSIG), and then becomes the command.
_END_WITH_PARENT = (
    "import ctypes, os, sys; ctypes.CDLL(None).prctl(1, 15); os.execv(sys.argv[1], sys.argv[1:])"
)


class LocalTritonBackend(TritonBackend):
    """Owns a private Triton, and has `export` add each model to it on first use."""

    def __init__(self, export: Callable[[Bundle, Path], None]) -> None:
        self._export = export
        self._folder = tempfile.TemporaryDirectory(prefix="lexshift-")
        self._repository = Path(self._folder.name, "models")
        self._process: subprocess.Popen[bytes] | None = None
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
        self._process = start_tritonserver(Path(self._folder.name), self._flags)
        deadline = time.monotonic() + _START_SECONDS
        while not await super().check():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise SetupError("the local Triton did not start; see its messages above")
            await asyncio.sleep(0.1)

    async def load(self, bundle: Bundle) -> Runner:
        await download(bundle.backbone.files)
        await asyncio.to_thread(self._export, bundle, self._repository)
        return await super().load(bundle)

    async def check(self) -> bool:
        if self._process is not None and self._process.poll() is not None:
            log("restarting the local Triton", status=self._process.returncode)
            self._process = start_tritonserver(Path(self._folder.name), self._flags)
        return await super().check()

    async def close(self) -> None:
        await super().close()
        if self._process is not None:
            await asyncio.to_thread(stop_tritonserver, self._process)
        self._folder.cleanup()


def private_flags(repository: Path) -> list[str]:
    """For a quiet Triton with gRPC alone, which loads models when the gateway asks."""
    return [
        f"--model-repository={repository}",
        "--model-control-mode=explicit",
        "--disable-auto-complete-config",
        "--strict-readiness=false",
        "--exit-timeout-secs=5",  # after a worker has died, Triton waits in vain for its model
        "--allow-http=false",
        "--allow-metrics=false",
        "--log-info=false",
        "--log-warning=false",
    ]


def start_tritonserver(scratch: Path, flags: Sequence[str]) -> subprocess.Popen[bytes]:
    wheel = find_spec("pytriton")
    if wheel is None or wheel.origin is None:
        raise SetupError(
            "a local Triton needs the `triton` extra, on Linux with Python 3.11 or 3.12: "
            "pip install '.[triton]' in lexshift's folder"
        )
    home = Path(wheel.origin).parent / "tritonserver"

    # The wheel has a stub for each Python version, and none in the place where Triton looks.
    backend = scratch / "backends" / "python"
    backend.mkdir(parents=True, exist_ok=True)
    for path in (
        home / "backends/python/libtriton_python.so",
        home / "backends/python/triton_python_backend_utils.py",
        home
        / "python_backend_stubs"
        / sysconfig.get_python_version()
        / "triton_python_backend_stub",
    ):
        if not (backend / path.name).exists():
            (backend / path.name).symlink_to(path)

    # The stub takes its packages from the first `python3` on PATH, and links to libpython.
    environment = os.environ | {
        "PATH": _search_path("PATH", Path(sys.executable).parent),
        "LD_LIBRARY_PATH": _search_path(
            "LD_LIBRARY_PATH",
            Path(sysconfig.get_config_var("LIBDIR")),
            home.parents[1] / "nvidia_pytriton.libs",
        ),
    }
    command = [
        *(sys.executable, "-I", "-c", _END_WITH_PARENT),
        str(home / "bin/tritonserver"),
        f"--backend-directory={backend.parent}",
        *flags,
    ]
    # Standard output is for results, so all that Triton says goes to standard error.
    # Its own session keeps Ctrl-C from it, so that the gateway can finish its calls first.
    return subprocess.Popen(
        command, env=environment, stdin=subprocess.DEVNULL, stdout=2, start_new_session=True
    )


def stop_tritonserver(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)  # with its workers
        process.wait()


def _search_path(variable: str, *folders: Path) -> str:
    return os.pathsep.join(filter(None, [*map(str, folders), os.environ.get(variable)]))
