"""Reads a table as people save it: any common separator and encoding, under any title."""

import csv
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lexshift.corpus.readers.decoding import decode
from lexshift.text.errors import InputError

HEADER_WITHIN_LINES = 50
_SEPARATORS = "\t,;|"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MORE_CELLS = "more cells than the header has; quote a text that holds {!r}"
_OPEN_QUOTATION = (
    "a quotation mark does not close its cell; put the cell in quotation marks, and double those "
    "inside it"
)

IsHeader = Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class TableRow:
    line: int  # where it starts in the file
    cells: Mapping[str, str]  # by column; empty if the row has a problem
    problem: str | None = None


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Iterator[TableRow]


def column_name(heading: str) -> str:
    """Names are compared in lower case, by their letters and digits alone."""
    return re.sub(r"[\W_]", "", heading.lower())


def read_table(
    path: Path,
    layouts: Sequence[Collection[str]],
    aliases: Mapping[str, str],
    encoding: str | None = None,
) -> list[TableRow]:
    """The rows under the first line that names every column of one of `layouts`."""
    try:
        table = separated_table(
            decode(path.read_bytes(), encoding),
            lambda names: any(set(layout) <= set(names) for layout in layouts),
            aliases,
        )
        if table is None:
            expected = " or ".join(", ".join(layout) for layout in layouts)
            raise InputError(f"no header with the columns {expected}")
        for layout in layouts:
            check_unique(table.columns, layout)
        if rows := list(table.rows):
            return rows
        raise InputError("no rows under the header")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def separated_table(text: str, is_header: IsHeader, aliases: Mapping[str, str]) -> Table | None:
    # An over-long text is its row's error, which the gateway gives.
    csv.field_size_limit(2**31 - 1)
    for number, line in enumerate(islice(_LINE.finditer(text), HEADER_WITHIN_LINES), start=1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[0]], delimiter=separator, skipinitialspace=True), [])
            names = [aliases.get(name, name) for name in map(column_name, cells)]
            if is_header(names):
                padded = all(cell.startswith(" ") for cell in line[0].split(separator)[1:])
                return Table(names, _rows(text, line.end(), number, separator, padded, names))
    return None


def check_unique(columns: Sequence[str], needed: Collection[str]) -> None:
    for name in needed:
        if columns.count(name) > 1:
            raise InputError(f"two columns could be {name}; rename one")


def _lines(text: str, start: int) -> Iterator[str]:
    return (match[0] for match in _LINE.finditer(text, start))


def _rows(
    text: str, start: int, lines_above: int, separator: str, padded: bool, names: Sequence[str]
) -> Iterator[TableRow]:
    quoted = separator != "\t" or _has_csv_quoting(text, start, len(names))
    line, position = lines_above + 1, start

    def lines() -> Iterator[str]:
        nonlocal position
        for match in _LINE.finditer(text, position):
            position = match.end()
            yield match[0]

    while position < len(text):
        reader = csv.reader(
            lines(),
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=padded,
            strict=True,
        )
        first = line
        try:
            for cells in reader:
                if any(map(str.strip, cells[len(names) :])):
                    yield TableRow(line, {}, _MORE_CELLS.format(separator))
                elif any(map(str.strip, cells)):
                    yield TableRow(
                        line, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
                    )
                line, start = first + reader.line_num, position
        except csv.Error:
            yield TableRow(line, {}, _OPEN_QUOTATION)
            line += 1
            start = position = start + len(next(_lines(text, start)))


def _has_csv_quoting(text: str, start: int, columns: int) -> bool:
    """Whether a tab-separated file quotes its cells, as spreadsheets do and scripts do not.

    Where it does not, a quotation mark that opens a sentence is text.
    """
    # If every line is a whole row as it stands, no quotation runs over a tab or a line's end.
    whole_rows = all(
        line.count("\t") == columns - 1 for line in _lines(text, start) if line.strip()
    )
    inside = r'[^"\t\r\n]*+' if whole_rows else '[^"]*+'
    cell = rf'(?:"{inside}(?:""{inside})*+"|[^"\t\r\n][^\t\r\n]*+)?+'
    return bool(re.compile(rf"(?:{cell}(?:[\t\r\n]|\Z))*+").fullmatch(text, start))
