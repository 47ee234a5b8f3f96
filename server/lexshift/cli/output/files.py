"""Checks the files that a command will write, and writes each whole or not at all."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lexshift.text.errors import InputError

# Tells from a file's content whether lexshift wrote it, and so may replace it.
IsOurs = Callable[[bytes], bool]


def check_file(path: Path, is_ours: IsOurs, inputs: Iterable[Path] = ()) -> None:
    """Refuse a file that cannot be written, or must not be replaced. Call it before the work."""
    with _naming(path):
        if path.exists():
            if not path.is_file():
                raise InputError(f"{path} is not a file; choose another name")
            if any(each.exists() and each.samefile(path) for each in inputs):
                raise InputError(f"{path} is an input of this command; choose another name")
            if (content := path.read_bytes()) and not is_ours(content):
                raise InputError(
                    f"{path} would be replaced, but lexshift did not write it, or it has been "
                    "edited since; choose another name, or delete the file"
                )
            if not os.access(path, os.W_OK):
                raise InputError(f"{path} is write-protected; choose another name")
        _try_folder(_target(path).parent)


def check_folder(folder: Path) -> None:
    """Make the folder if need be, and refuse one that cannot be written to."""
    with _naming(folder):
        _try_folder(folder)


def write_file(path: Path, content: str | bytes) -> None:
    """Put `content` at `path` in one step. If that fails, an earlier file stays as it was."""
    target = _target(path)
    draft = target.with_name(f".lexshift-{uuid.uuid4().hex}")
    with _naming(path):
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(
                    content.encode(errors="replace") if isinstance(content, str) else content
                )
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _target(path: Path) -> Path:
    """A link stays a link: the file that it points to is the one replaced."""
    return Path(os.path.realpath(path))


def _try_folder(folder: Path) -> None:
    """Permissions do not tell whether a disk is read-only or full, so this really writes."""
    if blocking := [each for each in (folder, *folder.parents) if each.is_file()]:
        raise InputError(f"{blocking[0]} is a file, and not a folder; choose another name")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
        probe.write(b"\n")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
