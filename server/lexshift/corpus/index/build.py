"""Makes a corpus index, or brings one up to date with its source."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from tqdm import tqdm

from lexshift.corpus.index.migration import migrate_format_1
from lexshift.corpus.index.schema import FORMAT_VERSION, is_index
from lexshift.corpus.index.storage import (
    DamagedIndexError,
    checked_format,
    open_read_only,
    replacement,
    sole_writer,
)
from lexshift.corpus.index.writer import Writer, create_tables
from lexshift.corpus.readers.document import Skipped
from lexshift.corpus.readers.limits import within_memory
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.readers.sources import DocumentSource, open_corpus
from lexshift.corpus.words import check_language, lemmatiser_version
from lexshift.text.errors import InputError
from lexshift.text.periods import Years

_LEFT_OUT_IN_AN_ERROR = 5


@dataclass(frozen=True)
class IndexSummary:
    """What an index holds after a run, and what the run did."""

    documents: int
    years: Years
    words: int
    date_sources: Counter[str]  # how many documents each column or rule has dated
    left_out: list[Skipped]
    files_read: int = 0
    files_kept: int = 0  # unchanged since the last run
    files_removed: int = 0
    repaired: bool = False  # it took the place of a damaged index


def build_index(
    source: Path, language: str | None, out: Path, reading: ReaderOptions
) -> IndexSummary:
    """Index a source, reading only the files that changed since the index at `out` was made.

    That index is replaced once the new one is whole. A source that is itself an index of format 1
    is migrated, and needs no language.
    """
    if out.exists() and not is_index(out):
        raise InputError(f"{out} exists and is not a corpus index; choose another name")
    if is_index(source):
        return _upgrade(source, out)
    if not language:
        raise InputError("give the language of the texts, such as --language en")
    language = check_language(language)
    left_out: list[Skipped] = []
    with open_corpus(source, reading, left_out, out) as sources, sole_writer(out):
        try:
            is_update, repaired = _can_be_updated(out, language, reading), False
        except DamagedIndexError:
            is_update, repaired = False, True
        with replacement(out, as_copy=is_update) as database:
            if not is_update:
                create_tables(database, language, bool(reading.sentence_per_line))
            read, kept, removed = _update(database, sources, left_out)
            summary = _summary(database, source, left_out)
    return replace(
        summary, files_read=read, files_kept=kept, files_removed=removed, repaired=repaired
    )


def _upgrade(source: Path, out: Path) -> IndexSummary:
    if checked_format(source) == FORMAT_VERSION:
        raise InputError(
            f"{source} is an index of today's format already; to update it, name its texts"
        )
    with sole_writer(out), replacement(out, as_copy=False) as database:
        migrate_format_1(source, database)
        return _summary(database, source, [])


def _can_be_updated(out: Path, language: str, reading: ReaderOptions) -> bool:
    """Whether the index at `out` divides and lemmatises texts as this run would."""
    if not out.exists() or checked_format(out) < FORMAT_VERSION:
        return False
    with closing(open_read_only(out)) as database:
        (made_with,) = database.execute(
            "SELECT language, lemmatiser, sentence_per_line FROM corpus"
        )
    return bool(made_with == (language, lemmatiser_version(), bool(reading.sentence_per_line)))


def _update(
    database: sqlite3.Connection, sources: Sequence[DocumentSource], left_out: list[Skipped]
) -> tuple[int, int, int]:
    """Bring the tables up to date, and count the files that were read, kept and removed."""
    known = dict(database.execute("SELECT name, signature FROM files"))
    gone = known.keys() - {source.name for source in sources}
    read = kept = 0
    with tqdm(desc="indexing", unit=" words", unit_scale=True, leave=False, delay=1) as progress:
        writer = Writer(database, progress.update)
        for name in gone:
            writer.remove(name)
        for number, source in enumerate(sources, start=1):
            name, bad_rows = source.name, []
            progress.set_postfix_str(f"file {number:,} of {len(sources):,}", refresh=False)
            try:
                signature = source.signature()
                if known.get(name) == signature:
                    kept += 1
                    continue
                writer.remove(name)
                with within_memory():
                    for item in source.documents():
                        if isinstance(item, Skipped):
                            bad_rows.append(astuple(item))
                        else:
                            writer.add(name, item)
            except InputError as error:
                writer.remove(name)
                left_out.append(Skipped(name, str(error)))
            else:
                row = (name, signature, json.dumps(bad_rows))
                database.execute("INSERT INTO files VALUES (?, ?, ?)", row)
                read += 1
        writer.finish()
    return read, kept, len(gone)


def _summary(
    database: sqlite3.Connection, source: Path, skipped_files: Iterable[Skipped]
) -> IndexSummary:
    """Describe the index, or refuse it if it has no words."""
    left_out = list(skipped_files)
    for (rows,) in database.execute("SELECT left_out FROM files"):
        left_out += [Skipped(*row) for row in json.loads(rows)]
    documents, first, last, words = database.execute(
        "SELECT count(*), min(first_year), max(last_year), sum(words) FROM documents"
    ).fetchone()
    if not words:
        listed = left_out[:_LEFT_OUT_IN_AN_ERROR]
        raise InputError(
            f"{source} holds no dated text; name files like 1863-speech.txt, or give a table with "
            "text and date columns" + "".join(f"; {each.name}: {each.reason}" for each in listed)
        )
    select = "SELECT date_from, count(*) FROM documents WHERE date_from NOTNULL GROUP BY date_from"
    date_sources = Counter(dict(database.execute(select)))
    return IndexSummary(documents, Years(first, last), words, date_sources, left_out)
