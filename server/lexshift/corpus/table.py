"""Reads a table as people save it: any common separator and encoding, under any title."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lexshift.corpus.decoding import read_text
from lexshift.scoring.errors import InputError

_SEPARATORS = "\t,;|"
_HEADER_WITHIN_LINES = 50


@dataclass(frozen=True)
class Row:
    line: int  # where it starts in the file
    cells: Mapping[str, str]  # by column; empty if the row has a problem
    problem: str | None = None


def read_table(
    path: Path,
    layouts: Sequence[Collection[str]],
    aliases: Mapping[str, str],
    encoding: str | None = None,
) -> list[Row]:
    """The rows under the first line that names every column of one of `layouts`.

    Names are compared in lower case, by their letters and digits alone, after `aliases`.
    """
    try:
        lines = io.StringIO(read_text(path, encoding), newline="").readlines()
        # An over-long text is its row's error, which the gateway gives.
        csv.field_size_limit(2**31 - 1)
        for number, line in enumerate(islice(lines, _HEADER_WITHIN_LINES), start=1):
            for separator in _SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
                names = [aliases.get(name, name) for name in names]
                if any(set(layout) <= set(names) for layout in layouts):
                    _check_unique(names, layouts)
                    padded = all(cell.startswith(" ") for cell in line.split(separator)[1:])
                    rows = list(_rows(lines[number:], number, separator, padded, names))
                    if not rows:
                        raise InputError("no rows under the header")
                    return rows
        expected = " or ".join(", ".join(layout) for layout in layouts)
        raise InputError(f"no header with the columns {expected}")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _check_unique(names: Sequence[str], layouts: Sequence[Collection[str]]) -> None:
    for layout in layouts:
        for name in layout:
            if names.count(name) > 1:
                raise InputError(f"two columns could be {name}; rename one")


def _rows(
    lines: list[str], lines_above: int, separator: str, padded: bool, names: Sequence[str]
) -> Iterator[Row]:
    quoted = separator != "\t" or _has_csv_quoting(lines, len(names))
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=padded,
        strict=True,
    )
    line = lines_above + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells[len(names) :])):
                problem = f"more cells than the header has; quote a text that holds {separator!r}"
                yield Row(line, {}, problem)
            elif any(map(str.strip, cells)):
                yield Row(line, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False)))
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {line} has a quotation mark that does not close its cell; "
            "put the cell in quotation marks, and double those inside it"
        ) from error


def _has_csv_quoting(lines: Sequence[str], columns: int) -> bool:
    """Whether a tab-separated file quotes its cells, as spreadsheets do and scripts do not.

    Where it does not, a quotation mark that opens a sentence is text.
    """
    # If every line is a whole row as it stands, no quotation runs over a tab or a line's end.
    whole_rows = all(line.count("\t") == columns - 1 for line in lines if line.strip())
    inside = r'[^"\t\r\n]*+' if whole_rows else '[^"]*+'
    cell = rf'(?:"{inside}(?:""{inside})*+"|[^"\t\r\n][^\t\r\n]*+)?+'
    return bool(re.fullmatch(rf"(?:{cell}(?:[\t\r\n]|\Z))*+", "".join(lines)))
