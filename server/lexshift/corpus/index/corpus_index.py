"""Samples a word's usages from a corpus index."""

import json
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from lexshift.corpus.index.layout import Layout, Selected, Selection
from lexshift.corpus.index.schema import FORMAT_VERSION, is_index
from lexshift.corpus.index.search import Hits, Search, Term
from lexshift.corpus.index.vocabulary import Vocabulary, count_vocabulary
from lexshift.scoring.sampling import Sampling, sample_across_documents, sample_as_the_paper
from lexshift.text.errors import InputError, NotFoundError, SetupError
from lexshift.text.periods import Years
from lexshift.text.usage import Usage

_REMEMBERED_SELECTIONS = 4


@dataclass(frozen=True)
class DatedUsage:
    usage: Usage
    years: Years
    group: int
    metadata: Mapping[str, str]


@dataclass(frozen=True)
class Found:
    """A word in one period."""

    forms: Counter[str]  # of every usage, sampled or not
    sample: list[DatedUsage]  # in the order of the texts


class CorpusIndex:
    """Read-only, and safe to share between threads."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise NotFoundError(f"{path} does not exist")
        if not is_index(path):
            raise InputError(f"{path} is not a corpus index; make one with `lexshift index`")
        # One connection for life, so that answers stay consistent if the file is replaced.
        self._connection = sqlite3.connect(
            f"{path.resolve().as_uri()}?mode=ro", uri=True, check_same_thread=False
        )
        self._lock = threading.RLock()
        with self._database() as database:
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise SetupError(f"{path} was made by a newer lexshift; upgrade to use it")
            self.language: str
            self.hash: str
            self.language, self.hash = database.execute(
                "SELECT language, hash FROM corpus"
            ).fetchone()
            self._layout = Layout(database)
        self._search = Search(self._connection, self._layout, self.language)
        self.documents, self.words = len(self._layout.ids), int(self._layout.words.sum())
        self.select = lru_cache(_REMEMBERED_SELECTIONS)(self._select)
        self.vocabulary = lru_cache(_REMEMBERED_SELECTIONS)(self._vocabulary)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def find(
        self, term: Term, selection: Selection, size: int, sampling: Sampling = "documents"
    ) -> list[Found]:
        layout, selected = self._layout, self.select(selection)
        with self._database():
            hits = self._search.find(term)
        periods = selected.periods[hits.sentences]

        found = []
        for period in range(len(selection.periods)):
            own = hits.at(np.flatnonzero(periods == period))
            if sampling == "paper":
                last = layout.last_positions[own.sentences]
                at_edge = (own.first_positions == 0) | (own.last_positions == last)
                chosen = sample_as_the_paper(last, at_edge, size, selection.seed)
            else:
                groups = selected.groups[layout.documents[own.sentences]]
                chosen = sample_across_documents(groups, size, selection.seed)
            forms: Counter[str] = Counter()
            for name, count in zip(own.form_names, np.bincount(own.forms).tolist(), strict=False):
                forms[name] += count
            found.append(Found(+forms, list(self._usages(own.at(chosen), selected))))
        return found

    def _usages(self, hits: Hits, selected: Selected) -> Iterator[DatedUsage]:
        layout = self._layout
        for sentence, start, end in zip(hits.sentences, hits.starts, hits.ends, strict=True):
            document = layout.documents[sentence]
            row = layout.first_rows[document] + sentence - layout.starts[document]
            with self._database() as database:
                text, name, first, last, metadata = database.execute(
                    "SELECT text, name, first_year, last_year, metadata FROM sentences, documents "
                    "WHERE sentences.id = ? AND documents.id = ?",
                    (int(row), int(layout.ids[document])),
                ).fetchone()
            usage, group = Usage(text, int(start), int(end), name), int(selected.groups[document])
            yield DatedUsage(usage, Years(first, last), group, json.loads(metadata))

    def _select(self, selection: Selection) -> Selected:
        with self._database() as database:
            return self._layout.select(database, selection)

    def _vocabulary(self, selection: Selection) -> Vocabulary:
        periods, count = self.select(selection).periods, len(selection.periods)
        with self._database() as database:
            return count_vocabulary(database, self._layout, periods, count, self.language)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                yield self._connection
        except sqlite3.DatabaseError as error:
            raise SetupError("the corpus index is damaged; index the texts again") from error
