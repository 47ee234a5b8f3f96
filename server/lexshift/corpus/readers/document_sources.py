"""Files that hold documents, each ready to be read."""

import hashlib
import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from lexshift.corpus.readers import columns, limits
from lexshift.corpus.readers.date_pattern import DatePattern
from lexshift.corpus.readers.dates import DateColumn
from lexshift.corpus.readers.dating import own_dating, table_dating
from lexshift.corpus.readers.document import Document, Skipped
from lexshift.corpus.readers.file_format import Dating, TableFormat, Text, TextFormat, TextInput
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.formats.html import without_markup
from lexshift.corpus.readers.metadata import Description
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.readers.rows import Table, TableRow, check_unique
from lexshift.text.errors import InputError

# Raise this when a reader comes to give other documents for the same file.
_READERS_VERSION = 2
_MAX_TITLE_CHARACTERS = 200
# A date that is so much later than the one in the text's own header is pointed out.
_REPRINT_YEARS = 20

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class DocumentSource(ABC):
    """A file that holds documents, with all that the rest of the source says about it."""

    file: SourceFile
    options: ReaderOptions
    pattern: DatePattern | None
    path_dating: Dating | str | None  # by its name or folder; a string says why those are unclear

    @property
    def name(self) -> str:
        return self.file.name

    def signature(self) -> str:
        """Changes whenever the documents could."""
        options = replace(self.options, metadata=None)  # its rows count, and its place does not
        facts = (_READERS_VERSION, options, self.path_dating, self._content())
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def documents(self) -> Iterator[Document | Skipped]:
        """Each document, or why it is left out. An InputError leaves out the whole file."""
        with limits.within_memory():
            yield from self._documents()

    @abstractmethod
    def _content(self) -> object: ...

    @abstractmethod
    def _documents(self) -> Iterator[Document | Skipped]: ...

    def _folder_field(self) -> dict[str, str]:
        folder = self.file.path.parent
        return {"folder": folder.as_posix()} if folder.name else {}

    def _dating_by_path(self) -> Dating | None:
        if isinstance(self.path_dating, str):
            raise InputError(self.path_dating)
        return self.path_dating


@dataclass(frozen=True, kw_only=True)
class TextSource(DocumentSource):
    """A file of a text format."""

    format: TextFormat
    companions: Sequence[SourceFile]
    described: Sequence[Description]  # the rows of metadata tables about the file
    described_texts: Mapping[str, Sequence[Description]]  # and about each text in it
    omitted_by: str | None  # a metadata table that should list the file

    def _content(self) -> object:
        digests = [file.digest(self.format.max_bytes) for file in (self.file, *self.companions)]
        return digests, self.described, self.described_texts, self.omitted_by

    def _documents(self) -> Iterator[Document | Skipped]:
        is_empty = True
        for text in self.format.read(TextInput(self.file, self.companions, self.options)):
            name = self.name
            if text.id not in ("", self.file.stem):
                name += f": {text.id[:_MAX_TITLE_CHARACTERS]}"
            is_empty = False
            try:
                yield self._document(name, text)
            except InputError as error:
                yield Skipped(name, str(error))
        if is_empty:
            raise InputError("empty")

    def _document(self, name: str, text: Text) -> Document:
        if text.sentences is None and (not text.content or text.content.isspace()):
            raise InputError("empty")
        described = [*self.described, *(self.described_texts.get(text.id, ()) if text.id else ())]
        dating = table_dating(described) or self._dating_without_table(text, described)
        if text.dating and dating.years.first > text.dating.years.last + _REPRINT_YEARS:
            _log.warning(
                "%r is dated %s by %s, but %s by its %s; that may be the date of a reprint",
                *(
                    name,
                    dating.years.short,
                    dating.origin,
                    text.dating.years.short,
                    text.dating.origin,
                ),
            )
        metadata = self._folder_field() | columns.metadata_of(text.fields)
        for description in described:
            metadata |= description.fields
        return Document(
            name,
            dating.years,
            dating.origin,
            metadata,
            text.content,
            text.one_sentence_per_line,
            text.sentences,
        )

    def _dating_without_table(self, text: Text, described: Sequence[Description]) -> Dating:
        if self.pattern and (years := self.pattern.years(text.id)):
            return Dating(years, self.pattern.origin)
        if self.pattern and (by_pattern := self._dating_by_path()):
            return by_pattern
        own = own_dating(text, self.options, self.pattern)
        if own and own.is_sure:
            return own
        if not self.options.date_from:
            blanks = (each.problem for each in described if each.is_blank)
            omitted = self.omitted_by and f"{self.omitted_by} gives it no date"
            if gap := next(chain(blanks, [omitted])):
                raise InputError(f"{gap}; add one there, or give --date-from name or folder")
        by_path = self._dating_by_path()
        if by_path and by_path.years.first == text.catalogue_number:
            by_path = None
        if dating := by_path or own:
            return dating
        if self.pattern:
            raise InputError(
                f"--date-pattern {self.pattern.text!r} fits neither its name nor its folder"
            )
        raise InputError(
            "no plain year in its name, its folder's name, its header or a metadata table"
            + ("; --date-pattern can point to one" if any(map(str.isdigit, self.name)) else "")
        )


@dataclass(frozen=True, kw_only=True)
class TableSource(DocumentSource):
    """A file of tables, with a document in each row."""

    format: TableFormat
    sheets: Sequence[str]  # the tables in the file that hold texts

    def _content(self) -> object:
        return self.file.digest(self.format.max_bytes), self.sheets

    def _documents(self) -> Iterator[Document | Skipped]:
        rate = partial(columns.header_rating, options=self.options)
        for table in self.format.read(self.file, rate):
            if table.sheet in self.sheets:
                yield from self._table_documents(table_name(self.file, table), table)

    def _table_documents(self, name: str, table: Table) -> Iterator[Document | Skipped]:
        sample = table.sample()
        text = columns.text_column(sample, self.options) or ""
        date = columns.date_column(sample, self.options)
        check_unique(table.headings, [text, date] if date else [text])
        dates = DateColumn(sample[date], self.pattern) if date else None
        whole_table = None if date else self._dating_by_path()
        folder = self._folder_field()

        def document(number: int, row: TableRow) -> Document:
            cells = row.cells
            content = without_markup(cells.get(text, ""))
            if row.problem or not content.strip():
                raise InputError(row.problem or "no text")
            if dates and date:
                dating = Dating(dates.years(cells.get(date, "")), f"column {date!r}")
            elif whole_table:
                dating = whole_table
            else:
                raise InputError("no date column, and no year in the table's name or folder")
            metadata = columns.metadata_of(cells, (text, date))
            title = metadata.get("title") or metadata.get("id") or f"row {number}"
            title = title[:_MAX_TITLE_CHARACTERS]
            return Document(
                f"{name}: {title}", dating.years, dating.origin, folder | metadata, content
            )

        for number, row in enumerate(table.rows(), start=1):
            try:
                yield document(number, row)
            except InputError as error:
                yield Skipped(f"{name}, line {row.line}", str(error))


def table_name(file: SourceFile, table: Table) -> str:
    return f"{file.name} [{table.sheet}]" if table.sheet else file.name
