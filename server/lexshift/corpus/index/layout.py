"""An index's documents and sentences as arrays, in an order that updates do not disturb."""

import json
import sqlite3
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexshift.corpus.index.schema import BOILERPLATE, DOCUMENT_ORDER, NEAR_COPY, SENTENCE
from lexshift.corpus.index.search import lie_within, places
from lexshift.scoring.sampling import Numbers


class Layout:
    """Numbers the documents, and all their sentences, from 0 in the order of their dates."""

    def __init__(self, database: sqlite3.Connection) -> None:
        columns = "id, first_year, last_year, words, first_sentence, sentences"
        rows = database.execute(f"SELECT {columns} FROM documents {DOCUMENT_ORDER}").fetchall()
        *numbers, blobs = zip(*rows, strict=True)
        self.ids, self.first_years, self.last_years, self.words, self._first_rows = map(
            np.array, numbers
        )
        sentences: NDArray[Any] = np.frombuffer(b"".join(blobs), SENTENCE)
        counts = np.array([len(blob) // SENTENCE.itemsize for blob in blobs])
        self.ends = np.cumsum(counts)
        self.starts = self.ends - counts
        self.documents = np.repeat(np.arange(len(counts)), counts)
        self.last_positions = sentences["last"]
        self.fingerprints = sentences["fingerprint"]
        _, firsts, kinds = np.unique(self.fingerprints, return_index=True, return_inverse=True)
        (blobs,) = database.execute("SELECT near_copies, boilerplate FROM corpus")
        near_copies, lines = (
            np.frombuffer(blobs[0], NEAR_COPY),
            np.frombuffer(blobs[1], BOILERPLATE),
        )
        firsts[kinds[near_copies["sentence"]]] = near_copies["original"]
        # For each sentence, the first in the corpus of which it is a reprint or a near-copy.
        self.originals: Numbers = firsts[kinds]
        self._boilerplate = (
            places(lines["sentence"], lines["start"]),
            places(lines["sentence"], lines["end"]),
        )
        self._database = database
        self._starts_by_id = np.zeros(self.ids.max() + 1, np.intp)
        self._starts_by_id[self.ids] = self.starts

    def sentences_of(self, occurrences: NDArray[Any]) -> Numbers:
        """The sentence of each record that has a `document` and a `sentence` within it."""
        return np.asarray(self._starts_by_id[occurrences["document"]] + occurrences["sentence"])

    def are_boilerplate(self, sentences: Numbers, starts: Numbers) -> NDArray[np.bool_]:
        """Whether each word, by its sentence and its offset, is in a header or a running head."""
        offsets = places(sentences, starts)
        return lie_within(offsets, offsets + 1, self._boilerplate)

    def texts(self, sentences: Numbers) -> list[str]:
        """The sentences as they were printed."""
        documents = self.documents[sentences]
        rows = (self._first_rows[documents] + sentences - self.starts[documents]).tolist()
        select = "SELECT id, text FROM sentences WHERE id IN (SELECT value FROM json_each(?))"
        texts = dict(self._database.execute(select, (json.dumps(rows),)))
        return [texts[row] for row in rows]
