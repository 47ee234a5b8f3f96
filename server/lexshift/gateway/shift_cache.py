"""Shifts of reference words and of a scan's first pass, kept between runs. It holds no text."""

import hashlib
import json
import sqlite3
import threading
from contextlib import suppress
from pathlib import Path

from lexshift.backends.logs import log

Shifts = list[float | None]  # one for each pair of periods

# Renamed whenever the same key would give another shift.
_FILE = "shifts-1.sqlite"
_MAX_BYTES = 64 * 2**20
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS shifts (id INTEGER PRIMARY KEY, key BLOB UNIQUE, shifts TEXT);
"""
_USED_BYTES = """
SELECT (page_count - freelist_count) * page_size
FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
_DROP_OLDER_HALF = "DELETE FROM shifts WHERE id <= (SELECT avg(id) FROM shifts)"


class ShiftCache:
    """A cache that cannot be read or written only costs time, so it never fails a call."""

    def __init__(self, folder: Path | None) -> None:
        self._lock = threading.Lock()
        try:
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
            self._database = _open(folder / _FILE if folder else ":memory:")
        except (OSError, sqlite3.Error):
            log("the cache folder cannot be used; reference shifts are kept in memory")
            self._database = _open(":memory:")

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def get(self, key: object) -> Shifts | None:
        with self._lock, suppress(sqlite3.Error):
            select = "SELECT shifts FROM shifts WHERE key = ?"
            for (shifts,) in self._database.execute(select, (_digest(key),)).fetchall():
                return list(json.loads(shifts))
        return None

    def keep(self, key: object, shifts: Shifts) -> None:
        with self._lock, suppress(sqlite3.Error), self._database as database:
            row = (_digest(key), json.dumps(shifts))
            database.execute("INSERT OR REPLACE INTO shifts VALUES (NULL, ?, ?)", row)
            if database.execute(_USED_BYTES).fetchone()[0] > _MAX_BYTES:
                database.execute(_DROP_OLDER_HALF)


def _open(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, check_same_thread=False)
    database.executescript(_SCHEMA)
    return database


def _digest(key: object) -> bytes:
    return hashlib.sha256(json.dumps(key).encode()).digest()
