"""Makes an index of today's format from the sentences that an older index holds."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from lexshift.corpus.index.schema import DOCUMENT_ORDER
from lexshift.corpus.index.storage import DamagedIndexError, open_read_only
from lexshift.corpus.index.writer import Writer, create_tables
from lexshift.corpus.readers.document import Document
from lexshift.text.periods import Years

_ROW_BYTES = 10  # for each sentence, in `documents.sentences` of format 1
_DOCUMENTS = f"""
SELECT file, name, first_year, last_year, metadata, digest, first_sentence, length(sentences)
FROM documents {DOCUMENT_ORDER}
"""


def migrate_format_1(path: Path, database: sqlite3.Connection) -> None:
    """Fill an empty database from an index of format 1, which is only read.

    Documents, dates, metadata and sentences stay as they are. Words are found anew.
    """
    with closing(open_read_only(path)) as old:
        with _as_damage(path):
            ((language, old_hash),) = old.execute("SELECT language, hash FROM corpus")
            files = old.execute("SELECT name, left_out FROM files").fetchall()
            _check_hash(old, language, old_hash)
        create_tables(database, language, False)
        database.execute("UPDATE corpus SET format_1_hash = ?", (old_hash,))
        # With no signature, each file is read again by the first update from the source.
        database.executemany("INSERT INTO files VALUES (?, '', ?)", files)
        writer = Writer(database)
        for file, document, sentences in _documents(old, path):
            writer.add_sentences(file, document, sentences)
        writer.finish()


def _check_hash(old: sqlite3.Connection, language: str, old_hash: str) -> None:
    """Format 1's hash covers the language, and each document's years, metadata and digest."""
    digest = hashlib.sha256(language.encode())
    columns = "first_year, last_year, metadata, hex(digest)"
    for row in old.execute(f"SELECT {columns} FROM documents {DOCUMENT_ORDER}"):
        digest.update(json.dumps(row).encode())
    if digest.hexdigest()[:16] != old_hash:
        raise ValueError("the documents do not match the index's hash")


def _documents(old: sqlite3.Connection, path: Path) -> Iterator[tuple[str, Document, list[str]]]:
    """Each document with its file and its sentences, which are checked against its digest."""
    select = "SELECT text FROM sentences WHERE id >= ? AND id < ? ORDER BY id"
    with _as_damage(path):
        for file, name, first, last, metadata, digest, row, size in old.execute(_DOCUMENTS):
            sentences = [text for (text,) in old.execute(select, (row, row + size // _ROW_BYTES))]
            wording = "".join(" ".join(sentence.split()) + "\n" for sentence in sentences)
            if hashlib.sha256(wording.encode()).digest() != digest:
                raise ValueError(f"{name} does not match its digest")
            yield file, Document(name, Years(first, last), "", json.loads(metadata)), sentences


@contextmanager
def _as_damage(path: Path) -> Iterator[None]:
    """A damaged database may also give values of the wrong type, or text that is not UTF-8."""
    try:
        yield
    except (sqlite3.DatabaseError, ValueError, TypeError, AttributeError) as error:
        raise DamagedIndexError(path) from error
