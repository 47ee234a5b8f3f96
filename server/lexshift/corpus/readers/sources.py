"""Sorts the files of a source into texts, tables of texts, and tables about the texts."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath

from lexshift.corpus.readers import columns
from lexshift.corpus.readers.date_pattern import DatePattern
from lexshift.corpus.readers.dating import PathDates
from lexshift.corpus.readers.document import Skipped
from lexshift.corpus.readers.document_sources import (
    DocumentSource,
    TableSource,
    TextSource,
    table_name,
)
from lexshift.corpus.readers.file_format import Dating, TableFormat, TextFormat
from lexshift.corpus.readers.files import SourceFile, given_file
from lexshift.corpus.readers.folders import Listing, list_source
from lexshift.corpus.readers.limits import within_memory
from lexshift.corpus.readers.metadata import MetadataTables, UnclearTableError
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.readers.registry import format_of, table_format_of
from lexshift.corpus.readers.rows import Table, column_name
from lexshift.corpus.readers.side_files import why_no_part_of_the_corpus
from lexshift.text.errors import InputError

__all__ = ["DocumentSource", "open_corpus"]

_log = logging.getLogger(__name__)


@contextmanager
def open_corpus(
    source: Path, options: ReaderOptions, skipped: list[Skipped], index: Path
) -> Iterator[list[DocumentSource]]:
    """The sources of documents under `source`. Files that give none are added to `skipped`.

    `index` is where the index goes, so that it is not taken for a text if it lies among them.
    """
    pattern = DatePattern(options.date_pattern) if options.date_pattern else None
    with list_source(source, index, options.encoding, skipped) as listing:
        yield _Survey(listing, options, pattern, skipped).sources()
        _report_guessed_encodings(listing.files)


class _Survey:
    """Looks through a source's files once, before any document is read."""

    def __init__(
        self,
        listing: Listing,
        options: ReaderOptions,
        pattern: DatePattern | None,
        skipped: list[Skipped],
    ) -> None:
        self._options = options
        self._pattern = pattern
        self._skipped = skipped
        self._rate = partial(columns.header_rating, options=options)
        self._texts: dict[SourceFile, TextFormat] = {}
        self._tables: dict[SourceFile, TableFormat] = {}
        self._companions: dict[SourceFile, Sequence[SourceFile]] = {}
        self._sort_files(listing)
        self._paths = PathDates([*self._texts, *self._tables], options, pattern)
        ids = {file: self._text_ids(file) for file in self._texts}
        self._metadata = MetadataTables(ids, options, pattern)
        # The headings of each table that could hold the columns that the user named.
        self._headings: dict[str, Sequence[str]] = {}

    def sources(self) -> list[DocumentSource]:
        sources: list[DocumentSource] = []
        # Tables come first, because they may date the texts.
        for file, table_format in self._tables.items():
            with self._skipping(file):
                if sheets := self._sheets_of_texts(file, table_format):
                    sources.append(self._table_source(file, table_format, sheets))
        if self._options.metadata:
            self._add_named_table(self._options.metadata)
        self._check_named_columns()
        return sources + [self._text_source(file) for file in self._texts]

    @contextmanager
    def _skipping(self, file: SourceFile) -> Iterator[None]:
        try:
            with within_memory():
                yield
        except UnclearTableError:
            raise
        except InputError as error:
            self._skipped.append(Skipped(file.name, str(error)))

    def _sort_files(self, listing: Listing) -> None:
        unknown: dict[SourceFile, str] = {}
        for file in listing.files:
            try:
                # A file that the user names as the whole source is wanted, whatever it is.
                if len(listing.files) > 1 and (reason := why_no_part_of_the_corpus(file)):
                    raise InputError(reason)
                found = format_of(file)
            except InputError as error:
                unknown[file] = str(error)
                continue
            if isinstance(found, TableFormat):
                self._tables[file] = found
            else:
                self._texts[file] = found
                self._companions[file] = found.companions(file, listing) if found.companions else ()
        for companion in {each for files in self._companions.values() for each in files}:
            for group in (unknown, self._texts, self._tables):
                group.pop(companion, None)
        self._skipped += [Skipped(file.name, reason) for file, reason in unknown.items()]

    def _text_ids(self, file: SourceFile) -> list[str]:
        ids = self._texts[file].ids
        if ids and (self._tables or self._options.metadata):
            with suppress(InputError):  # it is reported when the file is read
                return list(ids(file))
        return []

    def _sheets_of_texts(self, file: SourceFile, table_format: TableFormat) -> list[str]:
        """Tables that describe other files are taken as metadata instead."""
        sheets = []
        for table in table_format.read(file, self._rate):
            name, folder = table_name(file, table), file.path.parent
            text = columns.text_column(table.headings, self._options)
            # ParlaMint's metadata has a column "Body", for the house of parliament.
            is_surely_texts = text and (self._options.text_column or "text" in column_name(text))
            naming = None if is_surely_texts else self._metadata.naming_column(table, folder)
            if naming and text and not _is_label(table, text):
                naming = None
            if naming or text or self._rate(table.headings):
                self._headings[name] = table.headings
            if naming:
                self._skipped += self._metadata.add(name, folder, table, naming)
            elif not text and self._metadata.add_sidecar(file, table):
                continue
            elif problem := self._why_no_texts(table, text):
                self._skipped.append(Skipped(name, problem))
            else:
                sheets.append(table.sheet)
        return sheets

    def _why_no_texts(self, table: Table, text: str | None) -> str | None:
        if not table.first_rows:
            return "no rows under the header" if table.headings else "empty"
        if not table.headings:
            return table.first_rows[0].problem or "empty"
        has = f"it has {columns.listed(table.headings)}"
        if not text:
            names_files = ", and none that names the files (--file-column)" if self._texts else ""
            return f"no column of texts (--text-column){names_files}; {has}"
        try:
            if columns.date_column(table.sample(), self._options):
                return None
        except InputError as error:
            return str(error)
        if self._options.date_from in ("name", "folder") or self._pattern:
            return None
        return (
            f"no date column; {has}. Name it with --date-column, or date the whole table with "
            "--date-from name or folder"
        )

    def _add_named_table(self, path: Path) -> None:
        try:
            file, is_used = given_file(path, self._options.encoding), False
            headings: list[str] = []
            for table in table_format_of(file).read(file, self._rate):
                name = table_name(file, table)
                headings += table.headings
                if naming := self._metadata.naming_column(table, PurePosixPath()):
                    self._skipped += self._metadata.add(name, PurePosixPath(), table, naming)
                    self._headings[name], is_used = table.headings, True
            if not is_used:
                raise InputError(
                    f"none of its columns names a text file: {columns.listed(headings)}; "
                    "check the names, or give --file-column"
                )
        except UnclearTableError:
            raise
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    def _check_named_columns(self) -> None:
        """A mistyped column must not leave the texts to be dated by their names."""
        if not self._headings:
            return
        options = self._options
        named = {"--date-column": options.date_column, "--file-column": options.file_column}
        for option, chosen in named.items():
            if chosen and not any(columns.named(each, chosen) for each in self._headings.values()):
                name, headings = next(iter(self._headings.items()))
                raise InputError(
                    f"{option}: no table has a column {chosen!r}; "
                    f"{name} has {columns.listed(headings)}"
                )

    def _path_dating(self, file: SourceFile) -> Dating | str | None:
        try:
            return self._paths.dating(file)
        except InputError as error:
            return str(error)

    def _table_source(
        self, file: SourceFile, table_format: TableFormat, sheets: list[str]
    ) -> TableSource:
        return TableSource(
            file=file,
            options=self._options,
            pattern=self._pattern,
            path_dating=self._path_dating(file),
            format=table_format,
            sheets=sheets,
        )

    def _text_source(self, file: SourceFile) -> TextSource:
        return TextSource(
            file=file,
            options=self._options,
            pattern=self._pattern,
            path_dating=self._path_dating(file),
            format=self._texts[file],
            companions=self._companions[file],
            described=self._metadata.about(file),
            described_texts=self._metadata.about_texts_in(file),
            omitted_by=self._metadata.omitted_by(file),
        )


def _is_label(table: Table, heading: str) -> bool:
    """Whether a column holds a few words in each row, and so no texts."""
    return all(len(cell) <= 200 for cell in table.sample()[heading])


def _report_guessed_encodings(files: Sequence[SourceFile]) -> None:
    """Unicode proves itself, but an older encoding is a guess that the user should hear of."""
    guessed: dict[str, list[str]] = defaultdict(list)
    for file in files:
        if file.guessed_encoding and not file.guessed_encoding.startswith("utf"):
            guessed[file.guessed_encoding].append(file.name)
    for encoding, names in guessed.items():
        others = f" and {len(names) - 1:,} more" if len(names) > 1 else ""
        _log.warning(
            "%r%s: not UTF-8, so read as %s; if letters come out wrong, give --encoding",
            *(names[0], others, encoding),
        )
