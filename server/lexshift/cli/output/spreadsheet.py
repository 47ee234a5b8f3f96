"""Writes CSV whose text no spreadsheet will run as a formula, and reads such text back."""

import csv
import io
import json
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
_NOTICE_COLUMN = "notice"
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


def csv_file_text(rows: Sequence[Row], columns: Sequence[str], notices: Sequence[str]) -> str:
    """For a file of its own. Without the byte order mark, Excel would not read it as UTF-8."""
    if notices:
        rows, columns = with_notices(rows, notices), [*columns, _NOTICE_COLUMN]
    return "\ufeff" + csv_text(rows, columns)


def with_notices(rows: Sequence[Row], notices: Sequence[str]) -> Sequence[Row]:
    """CSV has no place for a remark, so each row carries it."""
    return [{**row, _NOTICE_COLUMN: " ".join(notices)} for row in rows] if notices else rows


def has_columns(content: bytes, columns: Sequence[str]) -> bool:
    """Whether a file has the very header that `csv_file_text` writes for these columns."""
    header = content.partition(b"\n")[0].decode("utf-8-sig", errors="replace")
    return header.removesuffix(f",{_NOTICE_COLUMN}") == ",".join(columns)


def with_metadata_cells(rows: Sequence[Row]) -> list[Row]:
    """Rows whose `metadata` is JSON text, and also has a column for each key, to filter by."""
    keys = dict.fromkeys(key for row in rows for key in row["metadata"])
    return [
        {**row, "metadata": json.dumps(dict(row["metadata"]), ensure_ascii=False)}
        | {f"metadata.{key}": row["metadata"].get(key) for key in keys}
        for row in rows
    ]
