"""Runs the command line of a checkout or of an earlier commit, and counts its processor time."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

ROOT = Path(__file__).parents[2]
_PACKAGE_FOLDERS = ("server", "client", "protos", "training")


@dataclass(frozen=True)
class Finished:
    """What a command printed, and what it cost from start to end."""

    output: str
    seconds: float  # of the processor, user and system


@dataclass(frozen=True)
class Checkout:
    """lexshift's source in a folder. It runs on this interpreter, with a cache of its own."""

    source: Path
    scratch: Path

    @classmethod
    def of_commit(cls, commit: str, scratch: Path) -> Self:
        """Take a commit from this repository's history."""
        archive = subprocess.run(
            ["git", "archive", commit, *_PACKAGE_FOLDERS], cwd=ROOT, capture_output=True
        )
        if archive.returncode:
            sys.exit(f"this clone lacks the commit {commit}: {archive.stderr.decode().strip()}")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(scratch / "source", filter="data")
        return cls(scratch / "source", scratch)

    def environment(self, cache: str) -> dict[str, str]:
        """Give the variables for a process. A cache of a new name starts empty."""
        return os.environ | {
            "PYTHONPATH": os.pathsep.join(str(self.source / part) for part in _PACKAGE_FOLDERS),
            "LEXSHIFT_CACHE": str(self.scratch / f"cache {cache}"),
            # Threads that spin while they wait would count as work.
            "OMP_NUM_THREADS": "1",
            # An installed package has its Python files compiled.
            "PYTHONDONTWRITEBYTECODE": "",
        }

    def run(self, *arguments: object, cache: str = "") -> Finished:
        """Run a command, which has to succeed."""
        command = [sys.executable, "-m", "lexshift.cli", *map(str, arguments)]
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as notes:
            process = subprocess.Popen(
                command, env=self.environment(cache), stdout=output, stderr=notes
            )
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            notes.seek(0)
            if process.returncode:
                sys.exit(f"{' '.join(command)} failed: {notes.read().decode()[-1000:]}")
            seconds = usage.ru_utime + usage.ru_stime
            return Finished(output.read().decode(), seconds)
