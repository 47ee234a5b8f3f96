"""CSV and TSV as people save them: with any common separator, and under any title."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.columns import is_plain_header
from lexshift.corpus.readers.file_format import TableFormat
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.rows import HEADER_WITHIN_LINES, HeaderRating, Table, TableRow

_SEPARATORS = "\t,;|"
_MAX_HEADER_CHARACTERS = 2**17
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MORE_CELLS = "more cells than the header has; quote a text that holds {!r}"
_OPEN_QUOTATION = (
    "a quotation mark does not close its cell; put the cell in quotation marks, and double those "
    "inside it"
)


class _Header(NamedTuple):
    headings: list[str]
    separator: str
    is_padded: bool  # a space follows each separator
    line: int
    end: int


def _read(file: SourceFile, rate: HeaderRating) -> Iterator[Table]:
    yield separated_table(file.text(limits.MAX_WHOLE_BYTES), rate)


def separated_table(text: str, rate: HeaderRating) -> Table:
    """The table under the line, split by the separator, that `rate` finds most like a header."""
    # An over-long text is its row's error, which the gateway gives.
    csv.field_size_limit(2**31 - 1)
    best, best_rating = None, (-1.0, False)
    for header in _possible_headers(text):
        rating = (rate(header.headings), len(header.headings) > 1)
        if rating > best_rating:
            best, best_rating = header, rating
        if rating[0] == 1:
            break
    return Table(best.headings, _rows(text, best)) if best else Table([], [])


def _possible_headers(text: str) -> Iterator[_Header]:
    for number, line in enumerate(islice(_LINE.finditer(text), HEADER_WITHIN_LINES), start=1):
        if line.end() - line.start() > _MAX_HEADER_CHARACTERS or not line[0].strip():
            continue
        for separator in sorted(_SEPARATORS, key=line[0].count, reverse=True):
            cells = next(csv.reader([line[0]], delimiter=separator, skipinitialspace=True), [])
            is_padded = all(cell.startswith(" ") for cell in line[0].split(separator)[1:])
            headings = [cell.strip() for cell in cells]
            yield _Header(headings, separator, is_padded, number, line.end())


def _lines(text: str, start: int) -> Iterator[str]:
    return (match[0] for match in _LINE.finditer(text, start))


def _rows(text: str, header: _Header) -> Iterator[TableRow]:
    headings, separator = header.headings, header.separator
    is_quoted = separator != "\t" or _has_csv_quoting(text, header.end, len(headings))
    line, start, position = header.line + 1, header.end, header.end

    def unread_lines() -> Iterator[str]:
        nonlocal position
        for match in _LINE.finditer(text, position):
            position = match.end()
            yield match[0]

    # After a stray quotation mark, a new reader starts on the line below it.
    while position < len(text):
        reader = csv.reader(
            unread_lines(),
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
            skipinitialspace=header.is_padded,
            strict=True,
        )
        first = line
        try:
            for cells in reader:
                if any(map(str.strip, cells[len(headings) :])):
                    yield TableRow(line, {}, _MORE_CELLS.format(separator))
                elif any(map(str.strip, cells)):
                    yield TableRow(line, dict(zip(headings, cells, strict=False)))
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


def _recognise(file: SourceFile, head: str) -> bool:
    """Spreadsheets save tab-separated tables as `.txt`."""
    first_line = head.partition("\n")[0]
    return any(
        is_plain_header(first_line.split(separator))
        for separator in _SEPARATORS
        if separator in first_line and ", " not in first_line
    )


FORMAT = TableFormat(
    suffixes=(".csv", ".tsv", ".tab"),
    recognise=_recognise,
    read=_read,
    max_bytes=limits.MAX_WHOLE_BYTES,
)
