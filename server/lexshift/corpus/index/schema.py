"""The layout of a corpus index: one SQLite database, followed by its checksum."""

from pathlib import Path

import numpy as np

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"lxsh")
# The file ends in this mark and the CRC-32 of all before it. SQLite reads neither.
CHECKSUM_MARK = b"lexshift crc"
TRAILER_BYTES = len(CHECKSUM_MARK) + 4

# Reprints of a sentence share its fingerprint. `last` is the position of its last word.
SENTENCE = np.dtype([("fingerprint", "<i8"), ("last", "<u2")])
# `sentence` counts within the document. Offsets are half-open, in the sentence's code points.
OCCURRENCE = np.dtype(
    [
        ("document", "<u4"),
        ("sentence", "<u4"),
        ("position", "<u2"),
        ("start", "<u2"),
        ("end", "<u2"),
    ]
)
# A sentence's MinHash: the least hash of its words, under each of so many hash functions.
MINHASHES = 24
MINHASH = np.dtype("<u2")
# A stretch of a sentence that is boilerplate if its `key` is common. See `boilerplate`.
STRETCH = np.dtype(
    [("sentence", "<u4"), ("start", "<u2"), ("end", "<u2"), ("key", "<i8"), ("family", "<i8")]
)
# Here sentences count through the whole corpus, in DOCUMENT_ORDER.
NEAR_COPY = np.dtype([("sentence", "<i8"), ("original", "<i8")])
BOILERPLATE = np.dtype([("sentence", "<i8"), ("start", "<u2"), ("end", "<u2")])

# It must not depend on when documents were indexed, or an update would change the samples.
DOCUMENT_ORDER = "ORDER BY first_year, last_year, file, id"

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};

CREATE TABLE corpus (
    language TEXT NOT NULL,
    lemmatiser TEXT NOT NULL,  -- the versions that found its sentences, words and lemmas
    sentence_per_line INTEGER NOT NULL,
    hash TEXT NOT NULL DEFAULT '',  -- of the dated texts, their metadata and the lemmatiser
    format_1_hash TEXT,  -- the hash of the index that this one was migrated from
    near_copies BLOB NOT NULL DEFAULT x'',  -- an array of NEAR_COPY
    boilerplate BLOB NOT NULL DEFAULT x''  -- an array of BOILERPLATE, in order
);

-- `left_out` is JSON: the rows of a table that could not be taken.
CREATE TABLE files (name TEXT PRIMARY KEY, signature TEXT NOT NULL, left_out TEXT NOT NULL);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    file TEXT NOT NULL REFERENCES files,
    name TEXT NOT NULL,
    first_year INTEGER NOT NULL,
    last_year INTEGER NOT NULL,
    date_from TEXT,  -- format 1 did not record it
    words INTEGER NOT NULL,
    first_sentence INTEGER NOT NULL,  -- the others follow it
    digest BLOB NOT NULL,
    metadata TEXT NOT NULL,  -- JSON
    sentences BLOB NOT NULL  -- an array of SENTENCE
);
CREATE INDEX documents_by_file ON documents (file);

-- What an update needs to find copies and boilerplate without reading every text again.
CREATE TABLE sketches (
    document INTEGER PRIMARY KEY REFERENCES documents,
    minhashes BLOB NOT NULL,  -- MINHASHES of MINHASH for each sentence
    stretches BLOB NOT NULL  -- an array of STRETCH
);

CREATE TABLE sentences (id INTEGER PRIMARY KEY, text TEXT NOT NULL);

-- The columns are those of `lexicon.Entry`.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    spelling TEXT NOT NULL,
    form TEXT NOT NULL,
    key TEXT NOT NULL,
    skeleton TEXT NOT NULL,
    lemma TEXT NOT NULL,
    tags TEXT NOT NULL,
    is_known INTEGER NOT NULL,
    is_certain INTEGER NOT NULL,
    case_is_open INTEGER NOT NULL
);
CREATE INDEX entries_by_key ON entries (key);
CREATE INDEX entries_by_skeleton ON entries (skeleton);
CREATE INDEX entries_by_lemma ON entries (lemma);

-- Arrays of OCCURRENCE. An entry has one for each stretch of text that was indexed in one go.
CREATE TABLE postings (id INTEGER PRIMARY KEY, entry INTEGER NOT NULL, occurrences BLOB NOT NULL);
CREATE INDEX postings_by_entry ON postings (entry);
"""


def is_index(path: Path) -> bool:
    """Whether a file is a corpus index. Either of its two marks will do, as one may be damaged."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        application_id = int.from_bytes(file.read(72)[68:])
        file.seek(max(path.stat().st_size - TRAILER_BYTES, 0))
        return application_id == APPLICATION_ID or file.read().startswith(CHECKSUM_MARK)
