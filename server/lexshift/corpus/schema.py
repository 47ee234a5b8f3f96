"""The layout of a corpus index, which is one SQLite file."""

from pathlib import Path

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"lxsh")

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};

CREATE TABLE corpus (language TEXT NOT NULL, lemmatiser TEXT NOT NULL);

-- Documents, and so sentences, are numbered oldest first.
CREATE TABLE documents (id INTEGER PRIMARY KEY, name TEXT NOT NULL, year INTEGER NOT NULL);

-- Reprints of a sentence share its fingerprint.
CREATE TABLE sentences (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES documents,
    fingerprint INTEGER NOT NULL,
    text TEXT NOT NULL
);

CREATE TABLE forms (id INTEGER PRIMARY KEY, form TEXT NOT NULL, lemma TEXT NOT NULL);
CREATE INDEX forms_by_form ON forms (form);
CREATE INDEX forms_by_lemma ON forms (lemma);

-- Offsets are half-open, and count code points in the sentence.
CREATE TABLE occurrences (
    form INTEGER NOT NULL REFERENCES forms,
    sentence INTEGER NOT NULL REFERENCES sentences,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    PRIMARY KEY (form, sentence, start)
) WITHOUT ROWID;
"""


def is_index(path: Path) -> bool:
    """Whether the file's SQLite header carries our application id."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return int.from_bytes(file.read(72)[68:]) == APPLICATION_ID
