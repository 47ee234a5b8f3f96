"""From a source's files to dated documents."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from lexshift.corpus.readers.dates import years_in_cell, years_in_name
from lexshift.corpus.readers.decoding import decode
from lexshift.corpus.readers.document import Document, Skipped
from lexshift.corpus.readers.files import SourceFile, local_file, open_source
from lexshift.corpus.readers.metadata import Catalogue, Description
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.readers.table import Table, TableRow, check_unique
from lexshift.corpus.readers.table_formats import is_table, read_tables
from lexshift.text.errors import InputError
from lexshift.text.periods import Years

_TEXT_SUFFIXES = (".txt", ".text", ".md", "")
_NO_HEADER = (
    "no header with a text column and a date column, or with a file column; "
    "name them with --text-column and --date-column"
)


@dataclass(frozen=True)
class DocumentSource:
    """A file that holds documents: a text, with its years, or else a table."""

    file: SourceFile
    reading: ReaderOptions
    years: Years | None = None
    metadata: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.file.name

    def signature(self) -> str:
        """Changes whenever the documents could."""
        return json.dumps([self.file.digest(), self.years, self.metadata])

    def documents(self) -> Iterator[Document | Skipped]:
        reading = self.reading
        if self.years:
            text = decode(self.file.read(), reading.encoding)
            if not text.strip():
                raise InputError("empty")
            yield Document(self.file.name, self.years, "name or metadata", self.metadata, text)
            return
        for label, table in read_tables(self.file, reading.is_header, reading.encoding):
            if table and reading.text_in(table.columns):
                yield from _table_documents(self.file.name + label, table, self.metadata, reading)


@contextmanager
def open_corpus(
    source: Path, options: ReaderOptions, skipped: list[Skipped], index: Path
) -> Iterator[list[DocumentSource]]:
    """The sources of documents under `source`. Files that give none are added to `skipped`."""
    with open_source(source, index, skipped) as files:
        yield _find_sources(files, options, skipped)


def _find_sources(
    files: Sequence[SourceFile], reading: ReaderOptions, left_out: list[Skipped]
) -> list[DocumentSource]:
    texts = [file for file in files if file.suffix in _TEXT_SUFFIXES]
    catalogue = Catalogue(texts, reading)
    if reading.metadata:
        _add_named_metadata(reading, catalogue, left_out)
    holders = []
    # Tables first, because they may date the texts.
    for file in [file for file in files if file.suffix not in _TEXT_SUFFIXES] + texts:
        try:
            if file.suffix in _TEXT_SUFFIXES:
                holders.append(_dated_text(file, catalogue.descriptions[file.name], reading))
            elif not is_table(file):
                raise InputError("neither a text (.txt) nor a table (CSV, XLSX, JSONL, Parquet)")
            elif _holds_texts(file, reading, catalogue, left_out):
                holders.append(DocumentSource(file, reading, None, _folder_field(file)))
        except InputError as error:
            left_out.append(Skipped(file.name, str(error)))
    return holders


def _add_named_metadata(
    reading: ReaderOptions, catalogue: Catalogue, left_out: list[Skipped]
) -> None:
    assert reading.metadata
    file, problems = local_file(reading.metadata, reading.metadata.name), list[Skipped]()
    try:
        if not is_table(file) or _holds_texts(file, reading, catalogue, problems):
            raise InputError("not a table with a file column, and without a text column")
        if problems and not catalogue.descriptions:
            raise InputError(problems[0].reason)
    except InputError as error:
        raise InputError(f"{reading.metadata}: {error}") from error
    left_out += problems


def _holds_texts(
    file: SourceFile, reading: ReaderOptions, catalogue: Catalogue, left_out: list[Skipped]
) -> bool:
    """A table that describes other files goes into the catalogue instead."""
    holds_texts = False
    for label, table in read_tables(file, reading.is_header, reading.encoding):
        if table is None:
            left_out.append(Skipped(file.name + label, _NO_HEADER))
        elif reading.text_in(table.columns):
            holds_texts = True
        elif not catalogue.has_files:
            left_out.append(Skipped(file.name + label, _NO_HEADER))
        else:
            left_out += catalogue.add(file.name + label, file.path.parent, table)
    return holds_texts


def _dated_text(
    file: SourceFile, described: Sequence[Description], reading: ReaderOptions
) -> DocumentSource:
    dates = sorted({years_in_cell(each.date) for each in described if each.date})
    if len(dates) > 1:
        raise InputError(f"the metadata dates it both {dates[0]} and {dates[1]}")
    metadata = _folder_field(file)
    for description in described:
        metadata |= description.fields
    return DocumentSource(
        file, reading, dates[0] if dates else _years_of(file.path, reading), metadata
    )


def _years_of(path: PurePosixPath, reading: ReaderOptions) -> Years:
    def read(kind: str, name: str) -> Years | None:
        try:
            return years_in_name(name) if reading.date_from in (None, kind) else None
        except InputError as error:
            raise InputError(f"its {kind} {error}") from error

    named = read("name", path.stem)
    folder = next(filter(None, (read("folder", part) for part in path.parent.parts[::-1])), None)
    if named and folder:
        # In 1850/page_1950.txt the number is no year. A folder may still stand for a decade.
        last = folder.last + (9 if folder.first == folder.last and folder.first % 10 == 0 else 0)
        if not folder.first <= named.first <= named.last <= last:
            raise InputError(
                f"its name says {named.short} and its folder {folder.short}; "
                "choose with --date-from name or --date-from folder"
            )
    if years := named or folder:
        return years
    raise InputError("no year in its name, its folder's name or a metadata table")


def _folder_field(file: SourceFile) -> dict[str, str]:
    return {"folder": file.path.parent.as_posix()} if file.path.parent.name else {}


def _table_documents(
    name: str, table: Table, shared: dict[str, str], reading: ReaderOptions
) -> Iterator[Document | Skipped]:
    text, date = reading.text_in(table.columns) or "", reading.date_in(table.columns) or ""
    check_unique(table.columns, [text, date])

    def document(number: int, row: TableRow) -> Document:
        if row.problem or not row.cells.get(text, "").strip():
            raise InputError(row.problem or "no text")
        fields = {
            column: value.strip()
            for column, value in row.cells.items()
            if column not in ("", text, date) and value.strip()
        }
        title = fields.get("title") or fields.get("id") or f"row {number}"
        years = years_in_cell(row.cells.get(date, ""))
        return Document(
            f"{name}: {title[:200]}", years, f"column {date}", shared | fields, row.cells[text]
        )

    for number, row in enumerate(table.rows, start=1):
        try:
            yield document(number, row)
        except InputError as error:
            yield Skipped(f"{name}, line {row.line}", str(error))
