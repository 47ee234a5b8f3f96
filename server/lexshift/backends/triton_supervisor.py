"""The parent of a local Triton, which clears up after it even if the gateway is killed.

It runs as a script, at the head of a process group that holds Triton and its workers. Its
arguments are a scratch folder and then Triton's command. Its standard input is a pipe from the
gateway, which the system closes however the gateway ends. It imports only the standard library.
"""

import os
import select
import shutil
import signal
import subprocess
import sys
from pathlib import Path

_POLL_SECONDS = 0.2


def shared_memory_prefix(scratch: Path) -> str:
    """Gives the start of the names of this Triton's shared memory, which no other Triton has."""
    return f"{scratch.name}-triton-"


def remove_shared_memory(scratch: Path) -> None:
    """Removes the segments in which Triton passed tensors to its workers."""
    for segment in Path("/dev/shm").glob(f"{shared_memory_prefix(scratch)}*"):
        segment.unlink(missing_ok=True)


def _supervise(scratch: Path, command: list[str]) -> None:
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    owner_is_gone = False
    while server.poll() is None and not owner_is_gone:
        owner_is_gone = bool(select.select([sys.stdin], [], [], _POLL_SECONDS)[0])
    server.kill()
    server.wait()
    remove_shared_memory(scratch)
    if owner_is_gone:
        shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)  # This ends the workers, stopped ones too, and this process.


if __name__ == "__main__":
    _supervise(Path(sys.argv[1]), sys.argv[2:])
