"""Samples and lists a word's usages from a corpus index."""

import hashlib
import json
import logging
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from lexshift.corpus.index.layout import Layout
from lexshift.corpus.index.migration import migrate_format_1
from lexshift.corpus.index.schema import DOCUMENT_ORDER, FORMAT_VERSION, is_index
from lexshift.corpus.index.search import Hits, Matches, Term, search
from lexshift.corpus.index.selection import OUTSIDE, Selected, Selection, select
from lexshift.corpus.index.storage import DamagedIndexError, checked_format, open_read_only
from lexshift.corpus.index.stored_lexicon import StoredLexicon
from lexshift.corpus.index.vocabulary import Vocabulary, count_vocabulary
from lexshift.corpus.index.whole_corpus import HASH_DIGITS
from lexshift.corpus.words import lemmatiser_version, search_form, word_spans
from lexshift.scoring.sampling import (
    Numbers,
    Sampling,
    sample_as_the_paper,
    sample_in_turns,
    seeded_priorities,
)
from lexshift.text.errors import InputError, NotFoundError, SetupError
from lexshift.text.periods import Years
from lexshift.text.usage import Usage

# With sentences of 2,000 characters at most, a usage then stays within what a model is sent.
MAX_CONTEXT_SENTENCES = 20

_REMEMBERED_SELECTIONS = 4
# A study counts a word, samples it and takes its frequency, which should be one search.
_REMEMBERED_MATCHES_BYTES = 32 * 2**20
_BYTES_PER_SEARCH = 4000  # of the arrays' headers and the forms' names
_USAGES_PER_BATCH = 500
# A concordance is sorted by the nearest few words on one side.
_SORTED_WORDS = 3
_SORTED_CHARACTERS = 60

_log = logging.getLogger(__name__)

ConcordanceOrder = Literal["date", "left", "right"]


@dataclass(frozen=True)
class IndexedDocument:
    """What was read of one document. `date_from` is None if the index does not record it."""

    document: str
    first_year: int
    last_year: int
    date_from: str | None
    words: int
    metadata: Mapping[str, str]


@dataclass(frozen=True)
class DatedUsage:
    """A usage with its source. The numbers are the same in every subcorpus of a selection."""

    usage: Usage
    years: Years
    group: int
    document: int
    metadata: Mapping[str, str]


@dataclass(frozen=True)
class Found:
    """A word in one subcorpus."""

    forms: Counter[str]  # of every usage but the copies, sampled or not
    sample: list[DatedUsage]  # in the order of the texts
    copies: int  # usages that were set aside as reprints, near-copies or boilerplate
    forms_not_taken: Counter[str]  # they may be other words
    # For every document of the subcorpus: the usages that `forms` counts, and its running words.
    document_counts: Numbers = field(compare=False)
    document_words: Numbers = field(compare=False)


@dataclass(frozen=True)
class ConcordanceLine:
    """One usage in a concordance."""

    subcorpus: int  # a position in the selection's subcorpora
    hit: DatedUsage
    form: str  # as `Found.forms` spells it
    is_copy: bool


class CorpusIndex:
    """An open index. It is read-only, and safe to share between threads."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise NotFoundError(f"{path} does not exist")
        if not is_index(path):
            raise InputError(f"{path} is not a corpus index; make one with `lexshift index`")
        self._path = path
        self._lock = threading.RLock()
        # One connection for life, so that answers stay consistent if the file is replaced.
        self._connection = _open(path)
        with self._database() as database:
            query = "SELECT language, lemmatiser, hash, format_1_hash FROM corpus"
            language, lemmatiser, stored_hash, format_1_hash = database.execute(query).fetchone()
            self._layout = Layout(database)
        self.language: str = language
        # A search also asks the lemmatiser that is installed now, which may be another.
        self.hash: str = stored_hash
        if lemmatiser != lemmatiser_version():
            both = f"{stored_hash} {lemmatiser_version()}"
            self.hash = hashlib.sha256(both.encode()).hexdigest()[:HASH_DIGITS]
        # The hash that lexshift 0.1 gave this corpus, if the index was made by it.
        self.format_1_hash: str | None = format_1_hash
        self._lexicon = StoredLexicon(self._connection, self._layout, language)
        self.documents, self.words = len(self._layout.ids), int(self._layout.words.sum())
        self.select = lru_cache(_REMEMBERED_SELECTIONS)(self._select)
        self.vocabulary = lru_cache(_REMEMBERED_SELECTIONS)(self._vocabulary)
        remembered = LRUCache[object, Matches](_REMEMBERED_MATCHES_BYTES, _bytes_of)
        self._matches = cached(remembered, lock=self._lock)(self._search)

    def close(self) -> None:
        """Release the file."""
        with self._lock:
            self._connection.close()

    def list_documents(self) -> list[IndexedDocument]:
        """Every document, in the order of their dates. `DatedUsage.document` is a position here."""
        return list(self._documents)

    def find(
        self, term: Term, selection: Selection, size: int | None, sampling: Sampling = "documents"
    ) -> list[Found]:
        """Count a word in each subcorpus, and sample up to `size` usages there; None takes all."""
        selected = self.select(selection)
        hits, doubtful = self._matches(term)
        subcorpora = selected.subcorpora[hits.sentences]
        is_copy = self._are_copies(hits, selected)

        found = []
        for number in range(len(selection.subcorpora)):
            own = hits.at(np.flatnonzero((subcorpora == number) & ~is_copy))
            chosen = self._sample(own, selected, size, sampling, selection.seed)
            copies = int(is_copy[subcorpora == number].sum())
            sample = list(self._usages(own.at(chosen), selected))
            not_taken = doubtful.at(
                np.flatnonzero(selected.subcorpora[doubtful.sentences] == number)
            )
            documents = selected.documents[number]
            counts = np.bincount(self._layout.documents[own.sentences], minlength=self.documents)
            by_document = counts[documents], self._layout.words[documents]
            found.append(
                Found(own.form_counts(), sample, copies, not_taken.form_counts(), *by_document)
            )
        return found

    def count_lemma(self, lemma: str, selection: Selection) -> list[Numbers]:
        """For each subcorpus, how often each document has a lemma of the vocabulary.

        That is far quicker than `find`, which also looks for old spellings and misprints.
        """
        selected = self.select(selection)
        with self._database():
            sentences, *_ = self._lexicon.occurrences(self._lexicon.having("lemma", [lemma]))
        sentences = sentences[~selected.is_copy[sentences]]
        sentences = sentences[selected.subcorpora[sentences] != OUTSIDE]
        counts = np.bincount(self._layout.documents[sentences], minlength=self.documents)
        return [counts[documents] for documents in selected.documents]

    def concordance(
        self,
        term: Term,
        selection: Selection,
        sort: ConcordanceOrder = "date",
        context: int = 0,
        keep_copies: bool = True,
    ) -> Iterator[ConcordanceLine]:
        """Every usage in the selection, with `context` sentences of its document on each side.

        The arguments are checked at once. Texts are read a batch at a time, as they are asked for.
        """
        if sort not in ("date", "left", "right"):
            raise InputError(f"cannot sort by {sort[:20]!r}; choose date, left or right")
        if not 0 <= context <= MAX_CONTEXT_SENTENCES:
            raise InputError(f"the context must be from 0 to {MAX_CONTEXT_SENTENCES} sentences")
        selected = self.select(selection)
        hits = self._matches(term).taken
        is_copy = self._are_copies(hits, selected)
        is_inside = selected.subcorpora[hits.sentences] != OUTSIDE
        order = np.flatnonzero(is_inside & (keep_copies | ~is_copy))
        if sort != "date":
            keys = [_neighbours(hit.usage, sort) for hit in self._usages(hits.at(order), selected)]
            order = order[sorted(range(len(keys)), key=keys.__getitem__)]
        hits = hits.at(order)
        return map(
            ConcordanceLine,
            selected.subcorpora[hits.sentences].tolist(),
            self._usages(hits, selected, context),
            map(hits.form_names.__getitem__, hits.forms.tolist()),
            is_copy[order].tolist(),
        )

    def _search(self, term: Term) -> Matches:
        with self._database():
            return search(term, self._lexicon)

    def _are_copies(self, hits: Hits, selected: Selected) -> NDArray[np.bool_]:
        """Which hits repeat an earlier one of their subcorpus."""
        subcorpora = selected.subcorpora[hits.sentences].astype(np.intp)
        prints = self._layout.originals[hits.sentences] + subcorpora * len(selected.subcorpora)
        _, firsts, kinds = np.unique(prints, return_index=True, return_inverse=True)
        is_copy: NDArray[np.bool_] = hits.sentences != hits.sentences[firsts[kinds]]
        # All of a word's boilerplate together gives one usage.
        in_lines = np.flatnonzero(
            self._layout.are_boilerplate(hits.sentences, hits.starts) & ~is_copy
        )
        is_copy[np.delete(in_lines, np.unique(subcorpora[in_lines], return_index=True)[1])] = True
        return is_copy

    def _sample(
        self, hits: Hits, selected: Selected, size: int | None, sampling: Sampling, seed: int
    ) -> Numbers:
        layout = self._layout
        if size == 0:
            return np.arange(0)
        if sampling == "paper":
            last = layout.last_positions[hits.sentences]
            at_edge = (hits.first_positions == 0) | (hits.last_positions == last)
            return sample_as_the_paper(last, at_edge, size, seed)
        documents = layout.documents[hits.sentences]
        priorities = seeded_priorities(layout.fingerprints[hits.sentences], seed)
        return sample_in_turns(selected.groups[documents], documents, priorities, size)

    def _usages(self, hits: Hits, selected: Selected, context: int = 0) -> Iterator[DatedUsage]:
        layout = self._layout
        for offset in range(0, len(hits.sentences), _USAGES_PER_BATCH):
            batch = slice(offset, offset + _USAGES_PER_BATCH)
            sentences = hits.sentences[batch]
            documents = layout.documents[sentences]
            firsts = np.maximum(sentences - context, layout.starts[documents])
            stops = np.minimum(sentences + context + 1, layout.ends[documents])
            columns = (documents, firsts, sentences, stops, hits.starts[batch], hits.ends[batch])
            places = np.column_stack(columns).tolist()
            needed = list({n for _, first, _, stop, *_ in places for n in range(first, stop)})
            with self._database():
                texts = dict(zip(needed, layout.texts(np.array(needed)), strict=True))
            for document, first, sentence, stop, start, end in places:
                source = self._documents[document]
                text = " ".join(texts[n] for n in range(first, stop))
                shift = sum(len(texts[n]) + 1 for n in range(first, sentence))
                yield DatedUsage(
                    Usage(text, start + shift, end + shift, source.document),
                    Years(source.first_year, source.last_year),
                    int(selected.groups[document]),
                    document,
                    source.metadata,
                )

    @cached_property
    def _documents(self) -> list[IndexedDocument]:
        columns = "name, first_year, last_year, date_from, words, metadata"
        with self._database() as database:
            rows = database.execute(f"SELECT {columns} FROM documents {DOCUMENT_ORDER}").fetchall()
        return [
            IndexedDocument(name, first, last, date_from, words, json.loads(metadata))
            for name, first, last, date_from, words, metadata in rows
        ]

    def _select(self, selection: Selection) -> Selected:
        return select(self._layout, [document.metadata for document in self._documents], selection)

    def _vocabulary(self, selection: Selection) -> Vocabulary:
        selected, count = self.select(selection), len(selection.subcorpora)
        subcorpora = np.where(selected.is_copy, OUTSIDE, selected.subcorpora)
        with self._database() as database:
            return count_vocabulary(database, self._layout, subcorpora, count, self.language)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                yield self._connection
        except sqlite3.DatabaseError as error:
            raise DamagedIndexError(self._path) from error


def _open(path: Path) -> sqlite3.Connection:
    """An index of format 1 is migrated to a temporary database, and its file is left as it is."""
    if checked_format(path) == FORMAT_VERSION:
        return open_read_only(path)
    _log.warning(
        "%s has the format of lexshift 0.1, and is converted each time it is opened; "
        "to convert it for good, run: lexshift index OLD --out NEW",
        path,
    )
    # With no name, SQLite makes a file that only this process sees, and deletes it on closing.
    database = sqlite3.connect("", check_same_thread=False)
    try:
        migrate_format_1(path, database)
    except sqlite3.DatabaseError as error:
        raise SetupError(f"could not convert {path} in the temporary folder: {error}") from error
    return database


def _bytes_of(matches: Matches) -> int:
    return _BYTES_PER_SEARCH + sum(column.nbytes for hits in matches for column in hits.columns)


def _neighbours(usage: Usage, side: ConcordanceOrder) -> list[str]:
    """The words on one side of a usage, the nearest first."""
    if side == "left":
        text = usage.text[max(usage.start - _SORTED_CHARACTERS, 0) : usage.start]
    else:
        text = usage.text[usage.end : usage.end + _SORTED_CHARACTERS]
    spans = list(word_spans(text, None))[:: -1 if side == "left" else 1]
    return [search_form(text[start:end]) for start, end in spans[:_SORTED_WORDS]]
