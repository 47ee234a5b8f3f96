"""Opens an index's file, checks that it is whole, and replaces it safely."""

import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from lexshift.corpus.index.schema import CHECKSUM_MARK, FORMAT_VERSION, TRAILER_BYTES
from lexshift.text.errors import InputError, SetupError

_VERSION_OFFSET = 60  # of `user_version` in SQLite's header
_CHUNK_BYTES = 2**20


class DamagedIndexError(SetupError):
    """The file is not as it was written."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"the corpus index {path} is damaged; mend it with "
            "`lexshift index` on its texts, with the same --out"
        )


def checked_format(path: Path) -> int:
    """An index's format version. One of today's format is read through, to prove it undamaged."""
    with path.open("rb") as file:
        file.seek(_VERSION_OFFSET)
        version = int.from_bytes(file.read(4))
        size = max(os.fstat(file.fileno()).st_size - TRAILER_BYTES, 0)
        file.seek(size)
        trailer = file.read()
        if version == 1 and not trailer.startswith(CHECKSUM_MARK):
            return version  # which has no checksum
        # The sum is taken as if the version were today's, so that damage to the version itself
        # does not pass for a newer format.
        is_whole = trailer == _trailer(file, size)
    if is_whole and version == FORMAT_VERSION:
        return version
    if not is_whole and version > FORMAT_VERSION:
        raise SetupError(f"{path} was made by a newer lexshift; upgrade to use it")
    raise DamagedIndexError(path)


def open_read_only(path: Path) -> sqlite3.Connection:
    """A connection that any thread may use. It takes no locks, since no index changes in place."""
    address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
    return sqlite3.connect(address, uri=True, check_same_thread=False)


@contextmanager
def sole_writer(out: Path) -> Iterator[None]:
    """Keep other runs from writing this index meanwhile."""
    out.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out.with_name(f".{out.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise InputError(f"another run is writing {out}; wait for it to end") from error
    try:
        yield
    finally:
        # It goes while it is still held. A run that had opened it sees so, and makes a new one.
        Path(lock.lock_file).unlink(missing_ok=True)
        lock.release()


@contextmanager
def replacement(out: Path, as_copy: bool) -> Iterator[sqlite3.Connection]:
    """A copy of the index, or an empty database, that takes its place if the block succeeds."""
    # One name for every run, so that each clears away what a killed one left.
    path = out.with_name(f".{out.name}.unfinished")
    try:
        path.unlink(missing_ok=True)
        if as_copy:
            shutil.copyfile(out, path)
            os.truncate(path, path.stat().st_size - TRAILER_BYTES)
        with closing(sqlite3.connect(path)) as database:
            if out.exists():
                path.chmod(out.stat().st_mode | 0o200)
            database.execute("PRAGMA journal_mode = OFF")  # the copy is the journal
            database.execute("PRAGMA secure_delete = ON")  # removed texts leave no trace
            yield database
            database.commit()
        with path.open("r+b") as file:
            file.write(_trailer(file, path.stat().st_size))
            file.flush()
            os.fsync(file.fileno())
        path.replace(out)
    except sqlite3.DatabaseError as error:
        raise SetupError(f"could not write {out}: {error}") from error
    finally:
        path.unlink(missing_ok=True)


def _trailer(file: BinaryIO, size: int) -> bytes:
    """What should follow the first `size` bytes. The file is left at their end."""
    file.seek(0)
    checksum = zlib.crc32(file.read(_VERSION_OFFSET) + FORMAT_VERSION.to_bytes(4))
    for offset in range(file.seek(4, os.SEEK_CUR), size, _CHUNK_BYTES):
        checksum = zlib.crc32(file.read(min(_CHUNK_BYTES, size - offset)), checksum)
    return CHECKSUM_MARK + checksum.to_bytes(4)
