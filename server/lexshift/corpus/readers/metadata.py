"""Tables that give the dates, authors and so on of text files."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from lexshift.corpus.readers.document import Skipped
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.readers.table import Table, check_unique


@dataclass(frozen=True)
class Description:
    date: str = ""
    fields: dict[str, str] = field(default_factory=dict)


class Catalogue:
    """What the metadata tables say about each text file."""

    def __init__(self, texts: Sequence[SourceFile], reading: ReaderOptions) -> None:
        self.descriptions: dict[str, list[Description]] = defaultdict(list)
        self.has_files = bool(texts)
        self._folders = {folder for file in texts for folder in file.path.parents}
        self._reading = reading
        # Every way to name a file: by any tail of its path, with or without its suffixes.
        self._by_key: dict[str, list[SourceFile]] = defaultdict(list)
        for file in texts:
            forms = {PurePosixPath(file.name), file.path, file.path.with_suffix("")}
            for key in {_key("/".join(p.parts[n:])) for p in forms for n in range(len(p.parts))}:
                self._by_key[key].append(file)

    def add(self, name: str, folder: PurePosixPath, table: Table) -> Iterator[Skipped]:
        """Take a table that lies in `folder`, and give the rows that cannot be used."""
        file_column = self._reading.file_in(table.columns) or ""
        date_column = self._reading.date_in(table.columns) or ""
        check_unique(table.columns, {file_column, date_column} - {""})
        for row in table.rows:
            named = row.cells.get(file_column, "").strip()
            files = self._find(named, folder)
            if row.problem or len(files) != 1:
                problem = f"{'several files are' if files else 'no text file is'} named {named!r}"
                yield Skipped(f"{name}, line {row.line}", row.problem or problem)
                continue
            fields = {
                column: value.strip()
                for column, value in row.cells.items()
                if column not in ("", file_column, date_column) and value.strip()
            }
            date = row.cells.get(date_column, "").strip()
            self.descriptions[files[0].name].append(Description(date, fields))

    def _find(self, named: str, folder: PurePosixPath) -> list[SourceFile]:
        """The closest reading wins: a path from the table, then a file under it, then any."""
        key = _key(named.replace("\\", "/").removeprefix("./"))
        files = self._by_key.get(key, [])
        under = [file for file in files if file.path.is_relative_to(folder)]
        depth = len(folder.parts) + key.count("/") + 1
        # A table among texts speaks of those, unless it gives a path.
        elsewhere = files if "/" in key or folder not in self._folders else []
        return [file for file in under if len(file.path.parts) == depth] or under or elsewhere


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
