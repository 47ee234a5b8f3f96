"""Adds documents to an index's tables, and takes them out."""

import hashlib
import json
import sqlite3
from array import array
from collections.abc import Callable

import numpy as np
from numpy.lib.recfunctions import unstructured_to_structured

from lexshift.corpus.index.schema import DOCUMENT_ORDER, OCCURRENCE, SENTENCE
from lexshift.corpus.readers.document import Document
from lexshift.corpus.sentences import split_sentences
from lexshift.corpus.words import lemma, placed_words, search_form

# Occurrences wait in memory until there are so many.
_HELD_WORDS = 1_000_000
_FIELDS = 6  # a form, and those of an OCCURRENCE
_POSTINGS_PER_PAGE = 5000


class Writer:
    def __init__(self, database: sqlite3.Connection, language: str, one_per_line: bool) -> None:
        self._database = database
        self._language = language
        self._one_per_line = one_per_line
        rows = database.execute("SELECT spelling, id, form FROM forms")
        self._forms = {spelling: (number, form) for spelling, number, form in rows}
        self._held = array("I")
        self._removed: list[int] = []
        self._next_document = self._next_id("documents")
        self._next_sentence = self._next_id("sentences")

    def add(self, file: str, document: Document, on_words: Callable[[int], object]) -> None:
        number, first_sentence = self._next_document, self._next_sentence
        self._next_document += 1
        digest, summaries, words = hashlib.sha256(), bytearray(), 0
        for sentence in split_sentences(document.text, self._language, self._one_per_line):
            if placed := list(placed_words(sentence, self._language)):
                wording = self._hold(number, self._next_sentence - first_sentence, sentence, placed)
                fingerprint = hashlib.sha256(wording.encode()).digest()[:8]
                summaries += fingerprint + placed[-1][0].to_bytes(2, "little")
                digest.update(" ".join(sentence.split()).encode() + b"\n")
                row = (self._next_sentence, sentence)
                self._database.execute("INSERT INTO sentences VALUES (?, ?)", row)
                self._next_sentence += 1
                words += len(placed)
                on_words(len(placed))
        metadata = json.dumps(document.metadata, ensure_ascii=False, sort_keys=True)
        identity = (number, file, document.name, *document.years)
        self._database.execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*identity, words, first_sentence, digest.digest(), metadata, summaries),
        )

    def remove(self, file: str) -> None:
        execute = self._database.execute
        select = "SELECT id, first_sentence, length(sentences) FROM documents WHERE file = ?"
        for number, first, size in execute(select, (file,)).fetchall():
            last = first + size // SENTENCE.itemsize - 1
            execute("DELETE FROM sentences WHERE id BETWEEN ? AND ?", (first, last))
            self._removed.append(number)
        execute("DELETE FROM documents WHERE file = ?", (file,))
        execute("DELETE FROM files WHERE name = ?", (file,))

    def finish(self) -> None:
        self._flush()
        if self._removed:
            self._drop_removed_occurrences()
        digest = hashlib.sha256(self._language.encode())
        select = (
            f"SELECT first_year, last_year, metadata, hex(digest) FROM documents {DOCUMENT_ORDER}"
        )
        for row in self._database.execute(select):
            digest.update(json.dumps(row).encode())
        self._database.execute("UPDATE corpus SET hash = ?", (digest.hexdigest()[:16],))
        self._database.commit()

    def _hold(
        self, document: int, number: int, text: str, placed: list[tuple[int, int, int]]
    ) -> str:
        """Keep a sentence's occurrences, and give its words in their spelling for search."""
        wording = []
        for position, start, end in placed:
            spelling = text[start:end]
            form_id, form = self._forms.get(spelling) or self._new_form(spelling)
            self._held.extend((form_id, document, number, position, start, end))
            wording.append(form)
        if len(self._held) >= _FIELDS * _HELD_WORDS:
            self._flush()
        return " ".join(wording)

    def _new_form(self, spelling: str) -> tuple[int, str]:
        form = search_form(spelling)
        row = (spelling, form, lemma(spelling, self._language))
        cursor = self._database.execute("INSERT INTO forms VALUES (NULL, ?, ?, ?)", row)
        self._forms[spelling] = cursor.lastrowid or 0, form
        return self._forms[spelling]

    def _flush(self) -> None:
        held = np.array(self._held, np.uint32).reshape(-1, _FIELDS)
        self._held = array("I")
        held = held[np.argsort(held[:, 0], kind="stable")]
        forms, starts = np.unique(held[:, 0], return_index=True)
        parts = np.split(unstructured_to_structured(held[:, 1:], OCCURRENCE), starts[1:])
        self._database.executemany(
            "INSERT INTO postings VALUES (NULL, ?, ?)",
            zip(forms.tolist(), map(np.ndarray.tobytes, parts), strict=False),
        )

    def _drop_removed_occurrences(self) -> None:
        execute = self._database.execute
        is_kept = np.ones(self._next_document, bool)
        is_kept[self._removed] = False
        select, last = "SELECT id, occurrences FROM postings WHERE id > ? ORDER BY id LIMIT ?", 0
        while page := execute(select, (last, _POSTINGS_PER_PAGE)).fetchall():
            for last, content in page:
                occurrences = np.frombuffer(content, OCCURRENCE)
                kept = occurrences[is_kept[occurrences["document"]]]
                if not len(kept):
                    execute("DELETE FROM postings WHERE id = ?", (last,))
                elif len(kept) < len(occurrences):
                    execute(
                        "UPDATE postings SET occurrences = ? WHERE id = ?", (kept.tobytes(), last)
                    )
        execute("DELETE FROM forms WHERE id NOT IN (SELECT form FROM postings)")

    def _next_id(self, table: str) -> int:
        return int(
            self._database.execute(f"SELECT ifnull(max(id), 0) + 1 FROM {table}").fetchone()[0]
        )
