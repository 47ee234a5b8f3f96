"""Finds and samples a word's usages in a corpus index."""

import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lexshift.corpus.schema import FORMAT_VERSION, is_index
from lexshift.corpus.words import check_word, lemma, search_form
from lexshift.scoring.errors import InputError, NotFoundError, SetupError
from lexshift.scoring.periods import Years
from lexshift.scoring.sampling import sample_across_documents
from lexshift.scoring.usage import Usage

_OCCURRENCES = """
SELECT sentences.document, sentences.fingerprint, sentence, start, stop, forms.form
FROM forms
CROSS JOIN occurrences ON occurrences.form = forms.id
CROSS JOIN sentences ON sentences.id = sentence
CROSS JOIN documents ON documents.id = sentences.document
WHERE (forms.lemma = :lemma OR forms.form = :form) AND year BETWEEN :first AND :last
ORDER BY sentence, start
"""
_SENTENCE = """
SELECT text, name, year FROM sentences JOIN documents ON documents.id = document
WHERE sentences.id = ?
"""


@dataclass(frozen=True)
class DatedUsage:
    usage: Usage
    year: int


@dataclass(frozen=True)
class Found:
    """A word in one period."""

    forms: Counter[str]  # of every usage, sampled or not
    sample: list[DatedUsage]  # in the order of the texts


class _Occurrence(NamedTuple):
    document: int
    fingerprint: int
    sentence: int
    start: int
    end: int
    form: str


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
        self._lock = threading.Lock()
        with self._database() as database:
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise SetupError(f"{path} was made by a newer lexshift; upgrade to use it")
            self.language: str = database.execute("SELECT language FROM corpus").fetchone()[0]

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def find(self, word: str, periods: Sequence[Years], sample_size: int, seed: int) -> list[Found]:
        """A sentence that is printed again counts only the first time that `periods` meet it."""
        form = search_form(check_word(word))
        first_print: dict[int, int] = {}
        found = []
        with self._database() as database:
            # "meeting" is a lemma as well as a form of "meet"; "mice" is only a form.
            is_lemma = database.execute("SELECT 1 FROM forms WHERE lemma = ?", (form,)).fetchone()
            query = {"form": form, "lemma": form if is_lemma else lemma(word, self.language)}
            for period in periods:
                rows = map(
                    _Occurrence._make, database.execute(_OCCURRENCES, query | period._asdict())
                )
                hits = [
                    row
                    for row in rows
                    if first_print.setdefault(row.fingerprint, row.sentence) == row.sentence
                ]
                chosen = sample_across_documents([hit.document for hit in hits], sample_size, seed)
                sample = [_dated_usage(database, hits[position]) for position in chosen]
                found.append(Found(Counter(hit.form for hit in hits), sample))
        return found

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                yield self._connection
        except sqlite3.DatabaseError as error:
            raise SetupError("the corpus index is damaged; index the texts again") from error


def _dated_usage(database: sqlite3.Connection, hit: _Occurrence) -> DatedUsage:
    text, name, year = database.execute(_SENTENCE, (hit.sentence,)).fetchone()
    return DatedUsage(Usage(text, hit.start, hit.end, name), year)
