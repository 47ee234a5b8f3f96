"""The encoders' outputs for usages of the corpus, kept on disk between runs. It holds no text."""

import hashlib
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from lexshift.analysis.encoder import OutputsBySequence
from lexshift.backends.logs import log
from lexshift.text.batch import Outputs
from lexshift.text.tokens import TokenSequence

MAX_BYTES = 2**30  # about 250,000 usages of `base`

_FILE = "vectors-1.sqlite"
# It changes whenever the same model would give another vector. Earlier ones then age out.
_KEY_VERSION = 2
# A crash may damage the file, which the checks below then find.
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS vectors (
    id INTEGER PRIMARY KEY, key BLOB UNIQUE, vector BLOB, checksum INTEGER
);
"""
_USED_BYTES = """
SELECT (page_count - freelist_count) * page_size
FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
_DROP_OLDER_HALF = """
DELETE FROM vectors WHERE id <= ((SELECT min(id) FROM vectors) + (SELECT max(id) FROM vectors)) / 2
"""
# These say that the file cannot be used just now, and not that it is damaged.
_PASSING_FAULTS = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
}

# A model's revision, and the precision that it runs in.
Model = tuple[str, str]


class VectorCache:
    """A cache that may be deleted, damaged or full at any time, which only ever costs time."""

    def __init__(self, folder: Path, max_bytes: int = MAX_BYTES) -> None:
        self._path = folder / _FILE
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        self._has_complained = False

    def get(self, model: Model, sequences: Sequence[TokenSequence]) -> dict[TokenSequence, Outputs]:
        """Give the vectors of those sequences that are stored and whole."""
        found = {}
        with self._lock, self._surviving_faults(), self._database() as database:
            select = "SELECT vector, checksum FROM vectors WHERE key = ?"
            for sequence in sequences:
                key = _key(model, sequence)
                vector, checksum = database.execute(select, (key,)).fetchone() or (None, None)
                if isinstance(vector, bytes) and zlib.crc32(key + vector) == checksum:
                    found[sequence] = np.frombuffer(vector, np.float32)
        return found

    def keep(self, model: Model, outputs: OutputsBySequence) -> None:
        """Store vectors. When the cache is full, its older half makes room."""
        keyed = [(_key(model, sequence), row.tobytes()) for sequence, row in outputs.items()]
        with self._lock, self._surviving_faults(), self._database() as database:
            database.executemany(
                "INSERT OR REPLACE INTO vectors VALUES (NULL, ?, ?, ?)",
                ((key, vector, zlib.crc32(key + vector)) for key, vector in keyed),
            )
            if database.execute(_USED_BYTES).fetchone()[0] > self._max_bytes:
                database.execute(_DROP_OLDER_HALF)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """Opened for each use, so that a file that was deleted or replaced is noticed."""
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path)) as database, database:
            database.executescript(_SCHEMA)
            yield database

    @contextmanager
    def _surviving_faults(self) -> Iterator[None]:
        try:
            yield
        # A damaged schema can put bytes that are no UTF-8 into SQLite's own message.
        except (OSError, sqlite3.Error, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # without its extended part
            if not isinstance(error, OSError) and code not in _PASSING_FAULTS:
                with suppress(OSError):
                    self._path.unlink()
            if not self._has_complained:
                log("the vector cache could not be used, so usages are encoded again")
            self._has_complained = True


def _key(model: Model, sequence: TokenSequence) -> bytes:
    key = _KEY_VERSION, model, sequence.ids, sequence.targets
    return hashlib.sha256(repr(key).encode()).digest()[:16]
