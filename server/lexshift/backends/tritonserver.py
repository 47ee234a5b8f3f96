"""Starts and stops the real `tritonserver` that comes in NVIDIA's PyTriton wheel."""

import os
import platform
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from lexshift.backends import triton_supervisor
from lexshift.text.errors import SetupError

_LEAST_GLIBC = (2, 35)
_PYTHON_VERSIONS = ("3.11", "3.12")


class TritonServer:
    """A running Triton with its workers. None of them outlives the process that made this object.

    `scratch` is a temporary folder with a unique name. It is removed if that process is killed.
    """

    def __init__(self, scratch: Path, flags: Sequence[str]) -> None:
        self._scratch = scratch
        home = _installed_home()
        command = [
            *(sys.executable, "-I", triton_supervisor.__file__, str(scratch)),
            str(home / "bin/tritonserver"),
            f"--backend-directory={_link_python_backend(home, scratch)}",
            "--backend-config=python,shm-region-prefix-name="
            + triton_supervisor.shared_memory_prefix(scratch),
            *flags,
        ]
        # Standard output is for results, so all that Triton says goes to standard error.
        # A session of its own keeps Ctrl-C from it, so that the gateway can finish its calls first.
        self.supervisor = subprocess.Popen(
            command, env=_environment(home), stdin=subprocess.PIPE, stdout=2, start_new_session=True
        )

    def is_running(self) -> bool:
        """Whether Triton's process still exists. It may be running and yet not answer."""
        # The supervisor is left for `stop` to collect, so that no other process can take its id.
        ended = os.WEXITED | os.WNOHANG | os.WNOWAIT
        return (
            self.supervisor.returncode is None
            and os.waitid(os.P_PID, self.supervisor.pid, ended) is None
        )

    def stop(self) -> None:
        """Ends Triton and its workers at once, and frees their shared memory.

        Triton has nothing to save, and its orderly shutdown waits for ever for a hung worker.
        """
        if self.supervisor.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.supervisor.pid, signal.SIGKILL)
            self.supervisor.communicate()
        triton_supervisor.remove_shared_memory(self._scratch)


def private_flags(repository: Path) -> list[str]:
    """Gives the flags of a quiet Triton that speaks only gRPC, and loads models on request."""
    return [
        f"--model-repository={repository}",
        "--model-control-mode=explicit",
        "--disable-auto-complete-config",
        "--strict-readiness=false",
        "--allow-http=false",
        "--allow-metrics=false",
        "--log-info=false",
        "--log-warning=false",
    ]


def _installed_home() -> Path:
    if obstacle := _obstacle():
        raise SetupError(
            f"a local Triton needs {obstacle}; leave out --triton to run the models in the "
            "gateway, or run Triton in a container and give its address"
        )
    wheel = find_spec("pytriton")
    if wheel is None or wheel.origin is None:
        raise SetupError(
            "a local Triton needs the `triton` extra: pip install '.[triton]' in lexshift's folder"
        )
    if not np.__version__.startswith("1."):
        raise SetupError(
            f"the local Triton corrupts tensors under numpy {np.__version__}; "
            "pip install '.[triton]' in lexshift's folder brings numpy 1"
        )
    return Path(wheel.origin).parent / "tritonserver"


def _obstacle() -> str | None:
    """Names what this system lacks, if PyTriton's wheel cannot be installed or run on it."""
    if sys.platform != "linux":
        return "Linux"
    library, version = platform.libc_ver()
    if library != "glibc" or tuple(map(int, version.split(".")[:2])) < _LEAST_GLIBC:
        found = f"glibc {version}" if library == "glibc" else "another C library"
        return f"glibc {_LEAST_GLIBC[0]}.{_LEAST_GLIBC[1]} or later, and this system has {found}"
    if (python := sysconfig.get_python_version()) not in _PYTHON_VERSIONS:
        return f"Python {' or '.join(_PYTHON_VERSIONS)}, and this is Python {python}"
    return None


def _link_python_backend(home: Path, scratch: Path) -> Path:
    """The wheel has a worker program for each Python version, but none where Triton looks."""
    backend = scratch / "backends" / "python"
    backend.mkdir(parents=True, exist_ok=True)
    workers = home / "python_backend_stubs" / sysconfig.get_python_version()
    for path in (
        home / "backends/python/libtriton_python.so",
        home / "backends/python/triton_python_backend_utils.py",
        workers / "triton_python_backend_stub",
    ):
        if not (backend / path.name).exists():
            (backend / path.name).symlink_to(path)
    return backend.parent


def _environment(home: Path) -> dict[str, str]:
    """A worker takes its packages from the first `python3` on PATH, and links to libpython."""
    libraries = Path(sysconfig.get_config_var("LIBDIR")), home.parents[1] / "nvidia_pytriton.libs"
    return os.environ | {
        "PATH": _search_path("PATH", Path(sys.executable).parent),
        "LD_LIBRARY_PATH": _search_path("LD_LIBRARY_PATH", *libraries),
    }


def _search_path(variable: str, *folders: Path) -> str:
    return os.pathsep.join(filter(None, [*map(str, folders), os.environ.get(variable)]))
