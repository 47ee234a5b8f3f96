"""Records what depends on all of a corpus's documents: its copies, boilerplate and hash."""

import hashlib
import json
import sqlite3

import numpy as np

from lexshift.corpus.index.boilerplate import recurring
from lexshift.corpus.index.layout import Layout
from lexshift.corpus.index.near_copies import find_near_copies
from lexshift.corpus.index.schema import BOILERPLATE, DOCUMENT_ORDER, MINHASH, MINHASHES, STRETCH

HASH_DIGITS = 16


def record_repeats(database: sqlite3.Connection, language: str) -> None:
    """Find the near-copies and the boilerplate anew, from every document's sketch."""
    database.execute("UPDATE corpus SET near_copies = x''")
    layout, minhashes, stretches, sizes = Layout(database), bytearray(), bytearray(), []
    select = "SELECT minhashes, stretches FROM sketches WHERE document = ?"
    for document in layout.ids.tolist():
        own_minhashes, own_stretches = database.execute(select, (document,)).fetchone()
        minhashes += own_minhashes
        stretches += own_stretches
        sizes.append(len(own_stretches) // STRETCH.itemsize)

    near_copies = find_near_copies(
        layout.originals,
        np.frombuffer(minhashes, MINHASH).reshape(-1, MINHASHES),
        layout.last_positions.astype(np.intp) + 1,
        layout.texts,
        language,
    )
    offered = np.frombuffer(stretches, STRETCH)
    columns = [
        offered["sentence"] + np.repeat(layout.starts, sizes),
        offered["start"],
        offered["end"],
    ]
    boilerplate = np.rec.fromarrays(columns, BOILERPLATE)[recurring(offered)]
    database.execute(
        "UPDATE corpus SET near_copies = ?, boilerplate = ?",
        (near_copies.tobytes(), boilerplate.tobytes()),
    )


def record_hash(database: sqlite3.Connection) -> None:
    """Hash all that decides what a search finds."""
    digest = hashlib.sha256()
    for select in (
        "SELECT language, lemmatiser, length(near_copies), length(boilerplate) FROM corpus",
        f"SELECT first_year, last_year, metadata, hex(digest) FROM documents {DOCUMENT_ORDER}",
    ):
        for row in database.execute(select):
            digest.update(json.dumps(row).encode())
    database.execute("UPDATE corpus SET hash = ?", (digest.hexdigest()[:HASH_DIGITS],))
