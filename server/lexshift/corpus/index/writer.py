"""Adds documents to an index's tables, and takes them out."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexshift.corpus.index.annotation import Annotator
from lexshift.corpus.index.boilerplate import Stretches
from lexshift.corpus.index.lexicon import Entry, Occurrences
from lexshift.corpus.index.schema import (
    MINHASH,
    MINHASHES,
    OCCURRENCE,
    SCHEMA,
    SENTENCE,
)
from lexshift.corpus.index.whole_corpus import record_hash, record_repeats
from lexshift.corpus.readers.document import Document, TaggedSentence
from lexshift.corpus.sentences import short_pieces, split_sentences
from lexshift.corpus.words import has_words, lemmatiser_version
from lexshift.scoring.sampling import scrambled

# Sentences are annotated so many at a time. Their occurrences wait until there are so many.
_BATCH_SENTENCES = 2000
_HELD_WORDS = 1_000_000
_POSTINGS_PER_PAGE = 5000
# A word's hashes: one for the fingerprint of its sentence, and the others for the MinHash.
_WORD_HASHES = np.dtype([("whole", "<u8"), ("parts", MINHASH, MINHASHES)])


@dataclass
class _Pending:
    """A document whose row is not yet written."""

    id: int
    file: str
    document: Document
    first_sentence: int
    sentences: int = 0
    words: int = 0
    is_complete: bool = False
    digest: Any = field(default_factory=hashlib.sha256)
    summaries: bytearray = field(default_factory=bytearray)
    minhashes: bytearray = field(default_factory=bytearray)
    stretches: Stretches = field(default_factory=Stretches)


def create_tables(database: sqlite3.Connection, language: str, sentence_per_line: bool) -> None:
    """Make an empty database an index with no documents."""
    database.executescript(SCHEMA)
    database.execute(
        "INSERT INTO corpus (language, lemmatiser, sentence_per_line) VALUES (?, ?, ?)",
        (language, lemmatiser_version(), sentence_per_line),
    )


class Writer:
    """Changes one index. Nothing is complete until `finish`."""

    def __init__(
        self, database: sqlite3.Connection, on_words: Callable[[int], object] = lambda _: None
    ) -> None:
        self._database = database
        self._on_words = on_words
        select = "SELECT language, sentence_per_line FROM corpus"
        self._language, self._one_per_line = database.execute(select).fetchone()
        entries = map(Entry._make, database.execute("SELECT * FROM entries"))
        self._annotator = Annotator(self._language, entries)
        self._first_new_entry = self._annotator.next_id
        self._word_hashes = bytearray()  # an array of _WORD_HASHES, by entry
        self._pending: list[_Pending] = []
        self._batch: list[Any] = []  # all plain sentences, or all tagged
        self._owners: list[int] = []  # of each sentence of the batch, as a position in `_pending`
        self._held: list[tuple[NDArray[Any], NDArray[Any]]] = []  # entries and their occurrences
        self._removed: list[int] = []
        self._next_document = self._first_new_document = self._next_id("documents")
        self._next_sentence = self._next_id("sentences")

    def add(self, file: str, document: Document) -> None:
        """Add a document of a file. If reading it fails, `remove` the file."""
        if document.sentences is not None:
            self.add_sentences(file, document, short_pieces(document.sentences))
        else:
            one_per_line = self._one_per_line or document.one_sentence_per_line
            sentences = split_sentences(document.text, self._language, one_per_line)
            self.add_sentences(file, document, sentences)

    def add_sentences(
        self, file: str, document: Document, sentences: Iterable[str | TaggedSentence]
    ) -> None:
        """Add a document that is already divided into sentences of bounded length."""
        # The text is not kept, since a batch may hold many documents.
        described = replace(document, text="", sentences=None)
        pending = _Pending(self._next_document, file, described, self._next_sentence)
        self._next_document += 1
        self._pending.append(pending)
        try:
            for sentence in sentences:
                self._take(pending, sentence)
        finally:
            pending.is_complete = True

    def remove(self, file: str) -> None:
        """Take out every document of a file."""
        if self._pending and self._pending[-1].file == file:
            self._annotate()
        execute = self._database.execute
        select = "SELECT id, first_sentence, length(sentences) FROM documents WHERE file = ?"
        for number, first, size in execute(select, (file,)).fetchall():
            last = first + size // SENTENCE.itemsize - 1
            execute("DELETE FROM sentences WHERE id BETWEEN ? AND ?", (first, last))
            execute("DELETE FROM sketches WHERE document = ?", (number,))
            self._removed.append(number)
        execute("DELETE FROM documents WHERE file = ?", (file,))
        execute("DELETE FROM files WHERE name = ?", (file,))

    def finish(self) -> None:
        """Write what is still held, and all that depends on the corpus as a whole."""
        self._annotate()
        self._write_postings()
        new = (
            each for each in self._annotator.entries.values() if each.id >= self._first_new_entry
        )
        marks = ", ".join("?" * len(Entry._fields))
        self._database.executemany(f"INSERT INTO entries VALUES ({marks})", new)
        if self._removed:
            self._drop_removed_occurrences()
        has_changed = self._removed or self._next_document > self._first_new_document
        if has_changed and self._database.execute("SELECT 1 FROM sentences").fetchone():
            self._database.execute(
                "DELETE FROM entries WHERE id NOT IN (SELECT entry FROM postings)"
            )
            record_repeats(self._database, self._language)
            record_hash(self._database)
        self._database.commit()

    def _take(self, pending: _Pending, sentence: str | TaggedSentence) -> None:
        text = sentence if isinstance(sentence, str) else sentence.text
        if not has_words(text):
            return
        if self._batch and (
            len(self._batch) >= _BATCH_SENTENCES or type(self._batch[0]) is not type(sentence)
        ):
            self._annotate()
        self._batch.append(sentence)
        self._owners.append(len(self._pending) - 1)
        self._next_sentence += 1
        pending.stretches.add(text)
        pending.digest.update(" ".join(text.split()).encode() + b"\n")
        if not isinstance(sentence, str):
            pending.digest.update(json.dumps(sentence.tokens).encode())

    def _annotate(self) -> None:
        """Work off the batch, and write the rows of the documents that are complete."""
        if batch := self._batch:
            is_plain = isinstance(batch[0], str)
            words = self._annotator.plain(batch) if is_plain else self._annotator.tagged(batch)
            texts = batch if is_plain else [sentence.text for sentence in batch]
            rows = enumerate(texts, start=self._next_sentence - len(batch))
            self._database.executemany("INSERT INTO sentences VALUES (?, ?)", rows)
            self._hold(words, np.array(self._owners))
            self._on_words(len(words.entries))
        for pending in self._pending:
            if pending.is_complete:
                self._write_document(pending)
        self._pending = [pending for pending in self._pending if not pending.is_complete]
        self._batch, self._owners = [], []
        if sum(len(entries) for entries, _ in self._held) >= _HELD_WORDS:
            self._write_postings()

    def _hold(self, words: Occurrences, owners: NDArray[Any]) -> None:
        """Keep a batch's occurrences, and give each document the summaries of its sentences."""
        word_bounds = np.searchsorted(words.sentences, np.arange(len(owners) + 1))
        summaries, minhashes = self._summaries(words, word_bounds)
        bounds = np.searchsorted(owners, np.arange(len(self._pending) + 1)).tolist()
        shifts = []
        for pending, first, stop in zip(self._pending, bounds, bounds[1:], strict=False):
            shifts.append(pending.sentences - first)
            pending.sentences += stop - first
            pending.words += int(word_bounds[stop] - word_bounds[first])
            pending.summaries += summaries[first:stop].tobytes()
            pending.minhashes += minhashes[first:stop].tobytes()
        word_owners = owners[words.sentences]
        documents = np.array([pending.id for pending in self._pending])[word_owners]
        columns = [documents, words.sentences + np.array(shifts)[word_owners], *words[1:4]]
        self._held.append((words.entries.astype(np.uint32), np.rec.fromarrays(columns, OCCURRENCE)))

    def _summaries(
        self, words: Occurrences, bounds: NDArray[Any]
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """An array of SENTENCE, and the sentences' MinHashes. Both ignore case and punctuation."""
        entries, size = self._annotator.entries, _WORD_HASHES.itemsize
        for number in range(len(self._word_hashes) // size, self._annotator.next_id):
            key = entries[number].key if number in entries else ""
            self._word_hashes += hashlib.blake2b(key.encode(), digest_size=size).digest()
        hashes = np.frombuffer(self._word_hashes, _WORD_HASHES).take(words.entries)
        ordinals = (np.arange(len(hashes)) - bounds[words.sentences]).astype(np.uint64)
        summaries = np.zeros(len(bounds) - 1, SENTENCE)
        minhashes = np.zeros((len(summaries), MINHASHES), MINHASH)
        # A tagged sentence may have words that its tokens leave out.
        filled = np.flatnonzero(np.diff(bounds))
        starts = bounds[filled]
        fingerprints = np.add.reduceat(scrambled(hashes["whole"] + ordinals), starts)
        summaries["fingerprint"][filled] = fingerprints.view(np.int64)
        summaries["last"][filled] = words.positions[bounds[filled + 1] - 1]
        minhashes[filled] = np.minimum.reduceat(hashes["parts"], starts)
        return summaries, minhashes

    def _write_document(self, pending: _Pending) -> None:
        document = pending.document
        metadata = json.dumps(dict(document.metadata), ensure_ascii=False, sort_keys=True)
        identity = (pending.id, pending.file, document.name, *document.years)
        content = (pending.first_sentence, pending.digest.digest(), metadata, pending.summaries)
        self._database.execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*identity, document.date_from or None, pending.words, *content),
        )
        sketch = (pending.id, pending.minhashes, pending.stretches.finish())
        self._database.execute("INSERT INTO sketches VALUES (?, ?, ?)", sketch)

    def _write_postings(self) -> None:
        if not self._held:
            return
        entries, occurrences = map(np.concatenate, zip(*self._held, strict=True))
        self._held = []
        order = np.argsort(entries, kind="stable")
        content, counts = occurrences.take(order).tobytes(), np.bincount(entries)
        ends = np.cumsum(counts) * OCCURRENCE.itemsize
        used = np.flatnonzero(counts)
        rows = zip(used.tolist(), [0, *ends[used].tolist()], ends[used].tolist(), strict=False)
        self._database.executemany(
            "INSERT INTO postings VALUES (NULL, ?, ?)",
            ((entry, content[start:end]) for entry, start, end in rows),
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

    def _next_id(self, table: str) -> int:
        return int(
            self._database.execute(f"SELECT ifnull(max(id), 0) + 1 FROM {table}").fetchone()[0]
        )
