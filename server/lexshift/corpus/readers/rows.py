"""Tables as rows of text, whatever format they were saved in."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice

from lexshift.text.errors import InputError

HEADER_WITHIN_LINES = 50
SAMPLE_ROWS = 200

# Rates a line's cells as a header, from 0 (it is none) to 1 (it surely is).
HeaderRating = Callable[[Sequence[str]], float]


@dataclass(frozen=True)
class TableRow:
    """One row of a table, or the reason why it cannot be read."""

    line: int  # where it starts in the file
    cells: Mapping[str, str]  # by heading; a short row lacks some, and one with a problem all
    problem: str | None = None


class Table:
    """A table's headings as they were written, and its rows, which can be read once."""

    def __init__(self, headings: Sequence[str], rows: Iterable[TableRow], sheet: str = "") -> None:
        self.headings = headings
        self.sheet = sheet  # its name, where the file holds several tables
        self._rows = iter(rows)

    @cached_property
    def first_rows(self) -> list[TableRow]:
        return list(islice(self._rows, SAMPLE_ROWS))

    def sample(self, whole: bool = False) -> dict[str, list[str]]:
        """The filled cells of the first rows, or of all, for each column that has a heading."""
        if whole:
            self.first_rows.extend(self._rows)
        rows = self.first_rows if whole else self.first_rows[:SAMPLE_ROWS]
        return {
            heading: [cell for row in rows if (cell := row.cells.get(heading, "").strip())]
            for heading in self.headings
            if heading
        }

    def rows(self) -> Iterator[TableRow]:
        return chain(self.first_rows, self._rows)


@lru_cache(4096)
def column_name(heading: str) -> str:
    """Columns are compared in lower case, by their letters and digits alone."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).lower())


def check_unique(headings: Sequence[str], needed: Collection[str]) -> None:
    """Refuses a table in which two columns go by one of the `needed` names."""
    names = list(map(column_name, headings))
    for name in map(column_name, needed):
        if names.count(name) > 1:
            raise InputError(f"two columns could be {name}; rename one")


def table_under_header(lines: Iterable[Sequence[str]], rate: HeaderRating, sheet: str) -> Table:
    """The table in a sheet of cells. Of equally good headers, the first is taken."""
    numbered = enumerate(lines, start=1)
    first = list(islice(numbered, HEADER_WITHIN_LINES))
    filled = [line for line in first if any(map(str.strip, line[1]))]
    above, cells = max(filled, key=lambda line: rate(line[1]), default=(0, ()))
    headings = [cell.strip() for cell in cells]
    rows = (
        TableRow(number, dict(zip(headings, cells, strict=False)))
        for number, cells in chain(first[above:], numbered)
        if any(map(str.strip, cells))
    )
    return Table(headings, rows, sheet)
