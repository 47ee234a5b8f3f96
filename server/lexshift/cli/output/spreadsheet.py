"""Writes CSV whose text no spreadsheet will run as a formula, and reads such text back."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import regex

Row = Mapping[str, Any]
Span = tuple[int, int]

# A spreadsheet runs a cell that starts like this. Apostrophes are passed over so that a text
# which has one of its own there gets another, and the guard can always be taken off again.
_FORMULA = r"""(?=['\s"]*+[=+\-@])"""
# Where the decimal mark is a comma, a spreadsheet splits each line at its semicolons, even at
# those in quotation marks. So a cell may also start after one of these.
_SEPARATORS = ";\t\r\n"
_CONTROL = regex.compile(r"[\p{Cc}\u2028\u2029]")


def guard(text: str) -> str:
    """Text with an apostrophe wherever a spreadsheet could see the start of a formula."""
    return guard_usage(text, (0, 0))[0]


def guard_usage(text: str, span: Span, separators: str = _SEPARATORS) -> tuple[str, Span]:
    """The guarded text on one line, and where the word at `span` then stands in it."""
    text = _CONTROL.sub(" ", text)  # one for one, so that offsets hold
    pattern = regex.compile(rf"(?<=^|[{separators}]){_FORMULA}")
    places = [match.start() for match in pattern.finditer(text)]
    start, end = span
    moved = start + sum(at <= start for at in places), end + sum(at < end for at in places)
    return pattern.sub("'", text), moved


def unguard_usage(cell: str, span: Span = (0, 0)) -> tuple[str, Span]:
    """The text as it was before `guard_usage`, and where the word at `span` stood in it."""
    pattern = regex.compile(rf"(?<=^|[{_SEPARATORS}])'{_FORMULA}")
    places = [match.start() for match in pattern.finditer(cell)]
    start, end = (edge - sum(at < edge for at in places) for edge in span)
    return pattern.sub("", cell), (start, end)


def guarded_row(row: Row) -> dict[str, Any]:
    """A row's cells as CSV holds them. In a row with a usage, `text[start:end]` stays the word."""
    cells = {name: guard(value) if isinstance(value, str) else value for name, value in row.items()}
    if {"text", "start", "end"} <= row.keys():
        _, (cells["start"], cells["end"]) = guard_usage(row["text"], (row["start"], row["end"]))
    return cells


def csv_text(rows: Iterable[Row], columns: Sequence[str]) -> str:
    """A header and the rows. A field that a row lacks is an empty cell."""
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n", extrasaction="ignore")
    writer.writerow({name: guard(name) for name in columns})
    writer.writerows(map(guarded_row, rows))
    return text.getvalue()
