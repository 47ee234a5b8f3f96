"""The lexicon of an index, read from its tables."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from lexshift.corpus.index.layout import Layout
from lexshift.corpus.index.lexicon import Column, Entry, Occurrences
from lexshift.corpus.index.schema import OCCURRENCE

_IS_LISTED = "IN (SELECT value FROM json_each(?))"
_LAST_CHARACTER = "\U0010ffff"


class StoredLexicon:
    """A `Lexicon` on an open database."""

    def __init__(self, database: sqlite3.Connection, layout: Layout, language: str) -> None:
        self.language = language
        self._database = database
        self._layout = layout

    def having(self, column: Column, values: Collection[str]) -> list[Entry]:
        """The entries with any of these values."""
        return self._entries(f"{column} {_IS_LISTED}", json.dumps(list(values)))

    def starting(self, prefix: str) -> list[Entry]:
        """The entries whose key starts so."""
        return self._entries("key BETWEEN ? AND ?", prefix, prefix + _LAST_CHARACTER)

    def count(self, entries: Sequence[Entry]) -> int:
        """How often the entries occur in all."""
        select = f"SELECT total(length(occurrences)) FROM postings WHERE entry {_IS_LISTED}"
        size = self._database.execute(select, (_ids(entries),)).fetchone()[0]
        return int(size) // OCCURRENCE.itemsize

    def occurrences(self, entries: Sequence[Entry]) -> Occurrences:
        """Where the entries occur. The result's `entries` are positions in the argument."""
        select = f"SELECT entry, occurrences FROM postings WHERE entry {_IS_LISTED}"
        rows = self._database.execute(select, (_ids(entries),)).fetchall()
        found = np.frombuffer(b"".join(content for _, content in rows), OCCURRENCE)
        positions = {entry.id: position for position, entry in enumerate(entries)}
        numbers = np.array([positions[entry] for entry, _ in rows], np.intp)
        sizes = np.array([len(content) // OCCURRENCE.itemsize for _, content in rows], np.intp)
        sentences, kinds = self._layout.sentences_of(found), np.repeat(numbers, sizes)
        return Occurrences(sentences, found["position"], found["start"], found["end"], kinds)

    def tags(self) -> Collection[str]:
        """Every part of speech that some entry has."""
        return self._tags

    @cached_property
    def _tags(self) -> set[str]:
        rows = self._database.execute("SELECT DISTINCT tags FROM entries")
        return {tag for (tags,) in rows for tag in tags.split()}

    def _entries(self, condition: str, *values: str) -> list[Entry]:
        rows = self._database.execute(f"SELECT * FROM entries WHERE {condition}", values)
        return list(map(Entry._make, rows))


def _ids(entries: Sequence[Entry]) -> str:
    return json.dumps([entry.id for entry in entries])
