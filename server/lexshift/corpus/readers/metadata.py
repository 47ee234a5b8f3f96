"""Tables that give the dates, authors and so on of other files."""

import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from lexshift.corpus.readers import columns
from lexshift.corpus.readers.date_pattern import DatePattern
from lexshift.corpus.readers.dates import DateColumn, is_blank
from lexshift.corpus.readers.document import Skipped
from lexshift.corpus.readers.file_format import Dating
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.readers.rows import Table, TableRow, check_unique, column_name
from lexshift.text.errors import InputError

_ROOT = PurePosixPath()
_MAX_ROWS_LISTED = 50


class UnclearTableError(InputError):
    """A table describes the files, but we cannot tell how. To go on would misdate them."""


class Subject(NamedTuple):
    """What a row describes: a file or a folder, or one of the texts in a file."""

    path: PurePosixPath
    text_id: str = ""


@dataclass(frozen=True, slots=True)
class Description:
    """What one row says."""

    fields: Mapping[str, str]
    dating: Dating | None = None
    problem: str | None = None  # why a table that has dates gives none here
    is_blank: bool = False


class MetadataTables:
    """What all the metadata tables of a source say about each of its texts."""

    def __init__(
        self,
        text_ids: Mapping[SourceFile, Sequence[str]],
        options: ReaderOptions,
        pattern: DatePattern | None,
    ) -> None:
        self._text_ids = text_ids
        self._options = options
        self._pattern = pattern
        self._files_under: dict[PurePosixPath, list[SourceFile]] = defaultdict(list)
        for file in text_ids:
            for folder in file.path.parents:
                self._files_under[folder].append(file)
        self._folders_with_texts = {file.path.parent for file in text_ids}
        self._names: dict[PurePosixPath, dict[str, list[Subject]]] = {}
        self._descriptions: dict[PurePosixPath, dict[str, list[Description]]] = {}
        # For each folder that has tables with dates: the name of one, and the files that they list.
        self._dated: dict[PurePosixPath, tuple[str, set[PurePosixPath]]] = {}

    def naming_column(self, table: Table, folder: PurePosixPath) -> str | None:
        """The column whose cells name the most texts, if any does."""
        usual = columns.file_column(table.headings, self._options)
        if not self._text_ids or (self._options.file_column and not usual):
            return None
        naming = self._best_naming(table.sample(), usual, folder)
        if not naming and usual and not columns.text_column(table.headings, self._options):
            # The table may list a whole library, of which the user has only some later rows.
            naming = self._best_naming({usual: table.sample(whole=True)[usual]}, usual, folder)
        return naming

    def _best_naming(
        self, sample: Mapping[str, Sequence[str]], usual: str | None, folder: PurePosixPath
    ) -> str | None:
        if usual and self._options.file_column:
            sample = {usual: sample[usual]}

        def merit(heading: str) -> tuple[int, bool]:
            cells = set(sample[heading])
            # A year may be a file's or a folder's name, so only a heading can vouch for numbers.
            if not columns.file_column([heading], self._options) and not _is_id(heading):
                cells = {cell for cell in cells if not cell.isdigit()}
            found = (self._find(cell, folder, heading) for cell in cells)
            return len({each[0] for each in found if len(each) == 1}), heading == usual

        merits = {heading: merit(heading) for heading in sample}
        best = max(merits, key=merits.__getitem__, default=None)
        return best if best and merits[best][0] else None

    def add(self, name: str, folder: PurePosixPath, table: Table, naming: str) -> list[Skipped]:
        """Takes a table that lies in `folder`, and gives the rows that cannot be used."""
        skipped = []
        for row, description in self._described(name, table, naming):
            named = row.cells.get(naming, "").strip()
            found = [] if row.problem else self._find(named, folder, naming)
            if len(found) == 1:
                self._keep(found[0], description, name, folder)
            else:
                problem = f"{'several files are' if found else 'no text file is'} named {named!r}"
                skipped.append(Skipped(f"{name}, line {row.line}", row.problem or problem))
        if more := len(skipped[_MAX_ROWS_LISTED:]):
            skipped[_MAX_ROWS_LISTED:] = [Skipped(name, f"{more:,} more rows describe no one file")]
        return skipped

    def add_sidecar(self, file: SourceFile, table: Table) -> bool:
        """Takes a table of one row that is named like the text beside it, as a.json by a.txt."""
        found = self._names_under(file.path.parent).get(_key(file.stem), [])
        if len(table.first_rows) != 1 or len(found) != 1 or found[0].text_id:
            return False
        for _, description in self._described(file.name, table, None):
            self._descriptions.setdefault(found[0].path, {}).setdefault("", []).append(description)
        return True

    def about(self, file: SourceFile) -> list[Description]:
        """The rows about a file's folders, from the outermost in, and about the file itself."""
        paths = (*reversed(file.path.parents), file.path)
        return [each for path in paths for each in self._descriptions.get(path, {}).get("", ())]

    def about_texts_in(self, file: SourceFile) -> Mapping[str, list[Description]]:
        """The rows about each text in a file that holds several, by the text's id."""
        return self._descriptions.get(file.path, {})

    def omitted_by(self, file: SourceFile) -> str | None:
        """The table that should list this file, since it dates half or more of those around it."""
        for folder in file.path.parents:
            if folder in self._dated:
                name, listed = self._dated[folder]
                if 2 * len(listed) >= len(self._files_under[folder]):
                    return name
        return None

    def _described(
        self, name: str, table: Table, naming: str | None
    ) -> Iterator[tuple[TableRow, Description]]:
        date = self._date_column(name, table, naming)
        dates = DateColumn(table.sample()[date], self._pattern) if date else DateColumn()
        # Tables of one name in many folders count as one origin.
        origin = f"column {date!r} of {name.rpartition('/')[2]}"
        for row in table.rows():
            fields = columns.metadata_of(row.cells, (naming, date))
            # Most values repeat, and a table may have a million rows.
            fields = {sys.intern(key): sys.intern(value) for key, value in fields.items()}
            cell = row.cells.get(date or "", "")
            if not date:
                yield row, Description(fields)
            elif is_blank(cell):
                yield row, Description(fields, None, f"{name} leaves its {date} blank", True)
            else:
                try:
                    yield row, Description(fields, Dating(dates.years(cell), origin))
                except InputError as error:
                    yield row, Description(fields, None, f"in {name}, {error}")

    def _date_column(self, name: str, table: Table, naming: str | None) -> str | None:
        sample, options = table.sample(), self._options
        try:
            date = columns.date_column(sample, options)
            check_unique(table.headings, [each for each in (naming, date) if each])
            if date or options.date_from or options.date_pattern or options.date_column:
                return date
            if possible := [
                each for each in columns.unnamed_date_columns(sample) if each != naming
            ]:
                raise InputError(
                    f"{columns.listed(possible)} could be the date; choose with --date-column, "
                    "or give --date-from to date the texts without this table"
                )
        except InputError as error:
            raise UnclearTableError(f"{name}: {error}") from error
        return None

    def _keep(
        self, subject: Subject, description: Description, name: str, folder: PurePosixPath
    ) -> None:
        inner = self._descriptions.setdefault(subject.path, {})
        inner.setdefault(subject.text_id, []).append(description)
        if description.dating or description.problem:
            scope = folder if subject.path.is_relative_to(folder) else _ROOT
            self._dated.setdefault(scope, (name, set()))[1].add(subject.path)

    def _find(self, named: str, folder: PurePosixPath, heading: str) -> list[Subject]:
        """The closest match wins: a path from the table, then a file under it, then any file."""
        if len(named) > 1000:
            return []
        key = _key(named.replace("\\", "/").removeprefix("./"))
        if column_name(heading) in ("folder", "directory"):
            paths = {path / named.strip("/\\") for path in (folder, _ROOT)}
            return [Subject(path) for path in paths if path in self._files_under]
        # A table that lies among texts speaks of those, unless it gives a path.
        is_local = "/" not in key and folder in self._folders_with_texts
        for scope in (folder,) if is_local else (folder, _ROOT):
            names = self._names_under(scope)
            for spelling in _looser_spellings(key):
                if found := names.get(f"./{spelling}") or names.get(spelling):
                    return found
        return []

    def _names_under(self, folder: PurePosixPath) -> Mapping[str, list[Subject]]:
        """Every way to name a text: by any tail of its path, with or without its suffixes."""
        if folder not in self._names:
            names = self._names[folder] = defaultdict(list)
            for file in self._files_under.get(folder, ()):
                parts = file.path.parts[len(folder.parts) : -1]
                ends = {file.name.rpartition("/")[2], file.path.name, file.stem}
                paths = [(".", *parts, end) for end in ends]
                for key in {_key("/".join(p[n:])) for p in paths for n in range(len(p))}:
                    names[key].append(Subject(file.path))
                for text_id in dict.fromkeys(self._text_ids[file]):
                    if _key(text_id) != _key(file.stem):
                        names[_key(text_id)].append(Subject(file.path, text_id))
        return self._names[folder]


def _looser_spellings(key: str) -> Iterator[str]:
    """A table may give the suffix of the file's scan, or its path on someone else's computer."""
    yield key
    yield re.sub(r"\.[a-z][a-z0-9]{1,5}$|(?<=\d)\.0$", "", key)
    if re.match(r"[a-z]:/|/|~/|\.\./|https?://", key):
        parts = key.split("/")
        yield from ("/".join(parts[n:]) for n in range(1, len(parts)))


def _is_id(heading: str) -> bool:
    return column_name(heading).endswith(("id", "folder", "directory", "nr", "number"))


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
