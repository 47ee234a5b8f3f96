"""An index's documents and sentences as arrays, in an order that updates do not disturb."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from lexshift.corpus.index.schema import DOCUMENT_ORDER, SENTENCE
from lexshift.corpus.readers.table import column_name
from lexshift.scoring.sampling import Numbers, numbered
from lexshift.text.errors import InputError
from lexshift.text.periods import Years

OUTSIDE = -1

# A scan chooses its words on one part in three, and tests them on the rest.
_PARTS = 3
GROUPS_TO_SPLIT = 8  # which leaves five for the test
_SENTENCES_PER_BLOCK = 100


@dataclass(frozen=True)
class Selection:
    """Which texts to search, and which of them depend on each other."""

    periods: tuple[Years, ...]
    group_by: str | None = None
    fold: Literal["choose", "test"] | None = None
    seed: int = 0


@dataclass(frozen=True)
class Selected:
    periods: NDArray[np.int8]  # of each sentence, or OUTSIDE
    groups: Numbers  # of each document
    group_counts: tuple[int, ...]  # in each period
    straddling: int  # documents whose years reach both into a period and out of it


class Layout:
    def __init__(self, database: sqlite3.Connection) -> None:
        columns = "id, first_year, last_year, words, first_sentence, sentences"
        rows = database.execute(f"SELECT {columns} FROM documents {DOCUMENT_ORDER}").fetchall()
        *numbers, blobs = zip(*rows, strict=True)
        self.ids, self.first_years, self.last_years, self.words, self.first_rows = map(
            np.array, numbers
        )
        sentences: NDArray[Any] = np.frombuffer(b"".join(blobs), SENTENCE)
        counts = np.array([len(blob) // SENTENCE.itemsize for blob in blobs])
        self.starts = np.cumsum(counts) - counts
        self.documents = np.repeat(np.arange(len(counts)), counts)
        self.last_positions = sentences["last"]
        self._fingerprints = sentences["fingerprint"]
        self._starts_by_id = np.zeros(self.ids.max() + 1, np.intp)
        self._starts_by_id[self.ids] = self.starts

    def sentences_of(self, occurrences: NDArray[Any]) -> Numbers:
        return np.asarray(self._starts_by_id[occurrences["document"]] + occurrences["sentence"])

    def select(self, database: sqlite3.Connection, selection: Selection) -> Selected:
        by_document = np.full(len(self.ids), OUTSIDE, np.int8)
        touching = np.zeros(len(self.ids), bool)
        for number, (first, last) in enumerate(selection.periods):
            by_document[(first <= self.first_years) & (self.last_years <= last)] = number
            touching |= (first <= self.last_years) & (self.first_years <= last)
        groups = np.arange(len(self.ids))
        if selection.group_by is not None:
            groups = _groups(database, selection.group_by)
        periods = self._first_prints(by_document[self.documents])
        if selection.fold:
            is_chosen = self._choosing_part(periods, groups, selection.seed)
            periods[is_chosen != (selection.fold == "choose")] = OUTSIDE
        by_sentence = groups[self.documents]
        counts = (len(np.unique(by_sentence[periods == n])) for n in range(len(selection.periods)))
        return Selected(
            periods, groups, tuple(counts), int((touching & (by_document == OUTSIDE)).sum())
        )

    def _first_prints(self, periods: NDArray[np.int8]) -> NDArray[np.int8]:
        """A sentence that is printed again counts only the first time that the periods meet it."""
        inside = np.flatnonzero(periods != OUTSIDE)
        firsts = inside[np.unique(self._fingerprints[inside], return_index=True)[1]]
        kept = np.full_like(periods, OUTSIDE)
        kept[firsts] = periods[firsts]
        return kept

    def _choosing_part(
        self, periods: NDArray[np.int8], groups: Numbers, seed: int
    ) -> NDArray[np.bool_]:
        """Whole groups or, in a period that has few, blocks of sentences."""
        generator, is_chosen = np.random.default_rng(seed), np.zeros(len(periods), bool)
        for period in range(periods.max() + 1):
            sentences = np.flatnonzero(periods == period)
            names, units = np.unique(groups[self.documents[sentences]], return_inverse=True)
            if len(names) < GROUPS_TO_SPLIT:
                units = np.arange(len(sentences)) // _SENTENCES_PER_BLOCK
            deal = generator.permutation(units.max(initial=0) + 1)
            is_chosen[sentences] = deal[units] % _PARTS == 0
        return is_chosen


def _groups(database: sqlite3.Connection, column: str) -> Numbers:
    """A document without a value is a group of its own."""
    rows = database.execute(f"SELECT metadata FROM documents {DOCUMENT_ORDER}")
    name, known = column_name(column), set[str]()
    values: list[str | int] = []
    for number, (metadata,) in enumerate(rows):
        fields = json.loads(metadata)
        known.update(fields)
        values.append(fields.get(name, "").casefold() or number)
    if name not in known:
        raise InputError(f"the corpus has no column {column[:40]!r}; {_listed(sorted(known))}")
    return numbered(values)


def _listed(columns: Sequence[str]) -> str:
    return f"it has {', '.join(columns[:30])}" if columns else "index it with a metadata table"
