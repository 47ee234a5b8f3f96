"""The layout of a corpus index, which is one SQLite file."""

from pathlib import Path

import numpy as np

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"lxsh")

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

# It must not depend on when documents were indexed, or an update would change the samples.
DOCUMENT_ORDER = "ORDER BY first_year, last_year, file, id"

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};

-- `reading` holds the options and versions that made the index. `hash` is of the dated texts.
CREATE TABLE corpus (language TEXT NOT NULL, reading TEXT NOT NULL, hash TEXT NOT NULL);

-- `left_out` is JSON: the rows of a table that could not be taken.
CREATE TABLE files (name TEXT PRIMARY KEY, signature TEXT NOT NULL, left_out TEXT NOT NULL);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    file TEXT NOT NULL REFERENCES files,
    name TEXT NOT NULL,
    first_year INTEGER NOT NULL,
    last_year INTEGER NOT NULL,
    words INTEGER NOT NULL,
    first_sentence INTEGER NOT NULL,  -- the others follow it
    digest BLOB NOT NULL,
    metadata TEXT NOT NULL,  -- JSON
    sentences BLOB NOT NULL  -- an array of SENTENCE
);
CREATE INDEX documents_by_file ON documents (file);

CREATE TABLE sentences (id INTEGER PRIMARY KEY, text TEXT NOT NULL);

CREATE TABLE forms (
    id INTEGER PRIMARY KEY, spelling TEXT NOT NULL, form TEXT NOT NULL, lemma TEXT NOT NULL
);
CREATE INDEX forms_by_form ON forms (form);
CREATE INDEX forms_by_lemma ON forms (lemma);

-- Arrays of OCCURRENCE. A form has one for each stretch of text that was indexed in one go.
CREATE TABLE postings (id INTEGER PRIMARY KEY, form INTEGER NOT NULL, occurrences BLOB NOT NULL);
CREATE INDEX postings_by_form ON postings (form);
"""


def is_index(path: Path) -> bool:
    """Whether the file's SQLite header carries our application id."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return int.from_bytes(file.read(72)[68:]) == APPLICATION_ID
