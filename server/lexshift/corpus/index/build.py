"""Makes a corpus index, or brings one up to date with its source."""

import json
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

import simplemma
from filelock import FileLock, Timeout
from tqdm import tqdm

from lexshift.corpus.index.schema import FORMAT_VERSION, SCHEMA, is_index
from lexshift.corpus.index.writer import Writer
from lexshift.corpus.readers.document import Skipped
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.readers.sources import DocumentSource, open_corpus
from lexshift.corpus.words import check_language
from lexshift.text.errors import InputError, SetupError
from lexshift.text.periods import Years

_LEFT_OUT_IN_AN_ERROR = 5


@dataclass(frozen=True)
class IndexSummary:
    documents: int
    years: Years
    words: int
    files_read: int
    files_kept: int  # unchanged since the last run
    files_removed: int
    left_out: list[Skipped]


def build_index(source: Path, language: str, out: Path, reading: ReaderOptions) -> IndexSummary:
    """Reads only the files that changed. An index at `out` is replaced once the new is whole."""
    language = check_language(language)
    if out.exists() and not is_index(out):
        raise InputError(f"{out} exists and is not a corpus index; choose another name")
    left_out: list[Skipped] = []
    with (
        open_corpus(source, reading, left_out, out) as holders,
        _unfinished(out, language, reading) as database,
    ):
        return _update(database, language, holders, reading, left_out, source)


@contextmanager
def _unfinished(out: Path, language: str, reading: ReaderOptions) -> Iterator[sqlite3.Connection]:
    """A copy of the index, or an empty one, that takes its place if the block succeeds."""
    settings = json.dumps(
        [
            f"simplemma {simplemma.__version__}",
            reading.encoding,
            reading.text_column,
            reading.date_column,
            reading.sentence_per_line,
        ]
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    # One name for every run, so that each clears away what a killed one left.
    path = out.with_name(f".{out.name}.unfinished")
    try:
        with FileLock(out.with_name(f".{out.name}.lock"), timeout=0):
            try:
                path.unlink(missing_ok=True)
                if is_update := _can_be_updated(out, language, settings):
                    shutil.copy(out, path)
                with closing(sqlite3.connect(path)) as database:
                    database.execute("PRAGMA journal_mode = OFF")  # the copy is the journal
                    database.execute("PRAGMA secure_delete = ON")  # removed texts leave no trace
                    if not is_update:
                        database.executescript(SCHEMA)
                        database.execute(
                            "INSERT INTO corpus VALUES (?, ?, '')", (language, settings)
                        )
                    yield database
                path.replace(out)
            finally:
                path.unlink(missing_ok=True)
    except Timeout as error:
        raise InputError(f"another run is writing {out}; wait for it to end") from error
    except sqlite3.DatabaseError as error:
        raise SetupError(f"could not write {out}: {error}") from error


def _can_be_updated(out: Path, language: str, settings: str) -> bool:
    if not out.exists():
        return False
    with closing(sqlite3.connect(f"{out.resolve().as_uri()}?mode=ro", uri=True)) as database:
        try:
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise SetupError(
                    f"{out} was made by a newer lexshift; upgrade, or choose another name"
                )
            made_with = database.execute("SELECT language, reading FROM corpus").fetchone()
            is_sound = database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
        except sqlite3.DatabaseError:
            return False
    return bool(is_sound and made_with == (language, settings))


def _update(
    database: sqlite3.Connection,
    language: str,
    holders: Sequence[DocumentSource],
    reading: ReaderOptions,
    left_out: list[Skipped],
    source: Path,
) -> IndexSummary:
    writer = Writer(database, language, reading.sentence_per_line)
    known = dict(database.execute("SELECT name, signature FROM files"))
    gone = known.keys() - {holder.name for holder in holders}
    for name in gone:
        writer.remove(name)
    read = kept = 0
    with tqdm(desc="indexing", unit=" words", unit_scale=True, leave=False, delay=1) as progress:
        for number, holder in enumerate(holders, start=1):
            name, bad_rows = holder.name, []
            progress.set_postfix_str(f"file {number:,} of {len(holders):,}", refresh=False)
            try:
                signature = holder.signature()
                if known.get(name) == signature:
                    kept += 1
                    continue
                writer.remove(name)
                for item in holder.documents():
                    if isinstance(item, Skipped):
                        bad_rows.append(astuple(item))
                    else:
                        writer.add(name, item, progress.update)
            except InputError as error:
                writer.remove(name)
                left_out.append(Skipped(name, str(error)))
            else:
                row = (name, signature, json.dumps(bad_rows))
                database.execute("INSERT INTO files VALUES (?, ?, ?)", row)
                read += 1
    writer.finish()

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
    return IndexSummary(documents, Years(first, last), words, read, kept, len(gone), left_out)
