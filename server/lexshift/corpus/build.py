"""Writes a corpus index from a folder of dated texts."""

import hashlib
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import simplemma
from tqdm import tqdm

from lexshift.corpus.decoding import read_text
from lexshift.corpus.schema import SCHEMA, is_index
from lexshift.corpus.sentences import split_sentences
from lexshift.corpus.sources import DatedFile, SkippedFile, find_dated_files
from lexshift.corpus.words import check_language, lemma, search_form, word_spans
from lexshift.scoring.errors import InputError, SetupError

_SKIPPED_FILES_IN_AN_ERROR = 5


@dataclass
class IndexSummary:
    years: list[int] = field(default_factory=list)  # one for each document, rising
    words: int = 0
    skipped: list[SkippedFile] = field(default_factory=list)


def build_index(
    source: Path, language: str, out: Path, encoding: str | None = None
) -> IndexSummary:
    """An index already at `out` is replaced only once the new one is whole."""
    language = check_language(language)
    if out.exists() and not is_index(out):
        raise InputError(f"{out} exists and is not a corpus index; choose another name")
    files, skipped = find_dated_files(source)
    summary = IndexSummary(skipped=skipped)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".lexshift-", dir=out.parent) as scratch:
        unfinished = Path(scratch, "index")
        try:
            with closing(sqlite3.connect(unfinished)) as database:
                _fill(_Writer(database, language), files, encoding, summary)
        except sqlite3.OperationalError as error:
            raise SetupError(f"could not write {out}: {error}") from error
        summary.skipped.sort()
        if not summary.years:
            listed = summary.skipped[:_SKIPPED_FILES_IN_AN_ERROR]
            raise InputError(
                f"{source} holds no dated text; name files like 1863-speech.txt"
                + "".join(f"; {file.name}: {file.reason}" for file in listed)
            )
        unfinished.replace(out)
    return summary


class _Writer:
    def __init__(self, database: sqlite3.Connection, language: str) -> None:
        self._database = database
        self._language = language
        self._forms: dict[str, tuple[int, str]] = {}  # from a spelling to its id and search form
        database.executescript(SCHEMA)
        database.execute(
            "INSERT INTO corpus VALUES (?, ?)", (language, f"simplemma {simplemma.__version__}")
        )
        # Sorting once at the end is far faster than inserting all over a large tree.
        database.execute("CREATE TEMP TABLE unsorted (form, sentence, start, stop)")

    def add(self, file: DatedFile, text: str) -> int:
        """Store a document, and count its words."""
        execute = self._database.execute
        document = execute(
            "INSERT INTO documents (name, year) VALUES (?, ?)", (file.name, file.year)
        ).lastrowid
        words = 0
        for sentence in split_sentences(text, self._language):
            spans = list(word_spans(sentence, self._language))
            forms = [self._form(sentence[start:end]) for start, end in spans]
            wording = " ".join(form for _, form in forms).encode()
            fingerprint = int.from_bytes(hashlib.sha256(wording).digest()[:8], signed=True)
            row = execute(
                "INSERT INTO sentences (document, fingerprint, text) VALUES (?, ?, ?)",
                (document, fingerprint, sentence),
            ).lastrowid
            self._database.executemany(
                "INSERT INTO unsorted VALUES (?, ?, ?, ?)",
                [(form, row, *span) for (form, _), span in zip(forms, spans, strict=True)],
            )
            words += len(spans)
        return words

    def finish(self) -> None:
        self._database.execute("INSERT INTO occurrences SELECT * FROM unsorted ORDER BY 1, 2, 3")
        self._database.commit()

    def _form(self, spelling: str) -> tuple[int, str]:
        if spelling not in self._forms:
            self._forms[spelling] = row = len(self._forms), search_form(spelling)
            self._database.execute(
                "INSERT INTO forms VALUES (?, ?, ?)", (*row, lemma(spelling, self._language))
            )
        return self._forms[spelling]


def _fill(
    writer: _Writer, files: list[DatedFile], encoding: str | None, summary: IndexSummary
) -> None:
    for file in tqdm(files, "indexing", unit="file", leave=False, delay=1):
        try:
            text = read_text(file.path, encoding)
            if not text.strip():
                raise InputError("empty")
        except InputError as error:
            summary.skipped.append(SkippedFile(file.name, str(error)))
        except OSError as error:
            summary.skipped.append(SkippedFile(file.name, str(error.strerror)))
        else:
            summary.words += writer.add(file, text)
            summary.years.append(file.year)
    writer.finish()
