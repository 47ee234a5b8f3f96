"""An index's documents and sentences as arrays, in an order that updates do not disturb."""

import sqlite3
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexshift.corpus.index.schema import DOCUMENT_ORDER, SENTENCE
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
        # For each sentence, the corpus's first print of it.
        self.originals: Numbers = firsts[kinds]
        self._starts_by_id = np.zeros(self.ids.max() + 1, np.intp)
        self._starts_by_id[self.ids] = self.starts

    def sentences_of(self, occurrences: NDArray[Any]) -> Numbers:
        """The sentence of each record that has a `document` and a `sentence` within it."""
        return np.asarray(self._starts_by_id[occurrences["document"]] + occurrences["sentence"])

    def rows_of(self, sentences: Numbers) -> Numbers:
        """The sentences' ids in the database."""
        documents = self.documents[sentences]
        return np.asarray(self._first_rows[documents] + sentences - self.starts[documents])
