"""How to read a source, and what a document is."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lexshift.corpus.readers.table import column_name

# Each in the order of preference.
_TEXT_COLUMNS = "text fulltext content body article sentence текст"
_DATE_COLUMNS = """year date published publicationyear publicationdate pubyear pubdate datetime
    timestamp created createdat publishedat period jahr datum année año fecha год дата"""
_FILE_COLUMNS = "file filename path filepath document name id title файл название"


@dataclass(frozen=True)
class ReaderOptions:
    encoding: str | None = None
    text_column: str | None = None
    date_column: str | None = None
    metadata: Path | None = None  # a table outside the source
    date_from: Literal["name", "folder"] | None = None  # None takes either, if they agree
    sentence_per_line: bool = False
    date_pattern: str | None = None  # where a name or a cell has its year, such as "fic_%Y_*"
    file_column: str | None = None  # the column of a metadata table that names the files

    def text_in(self, columns: Sequence[str]) -> str | None:
        return _first(self.text_column, _TEXT_COLUMNS, columns)

    def date_in(self, columns: Sequence[str]) -> str | None:
        return _first(self.date_column, _DATE_COLUMNS, columns)

    def file_in(self, columns: Sequence[str]) -> str | None:
        return _first(self.file_column, _FILE_COLUMNS, columns)

    def is_header(self, columns: Sequence[str]) -> bool:
        """Of a table of texts, or of one that describes files."""
        if self.text_in(columns):
            return bool(self.date_in(columns))
        return bool(self.file_in(columns)) and sum(map(bool, columns)) > 1


def _first(chosen: str | None, usual: str, columns: Sequence[str]) -> str | None:
    names = [column_name(chosen)] if chosen else usual.split()
    return next((name for name in names if name in columns), None)
