"""The table that `--usages` writes and `--senses` takes back: a row for each usage."""

import csv
import io
import zlib
from collections.abc import Sequence

from lexshift.cli.output.spreadsheet import Row, csv_file_text, guard, has_columns
from lexshift.cli.output.wording import author_of, sense_titles, title_of
from lexshift.client import WordChange

USAGE_COLUMNS = (
    *("word", "period", "year", "document", "author", "title", "text", "start", "end", "form"),
    *("sense", "confidence", "labelled_by", "checksum"),
)


def usage_rows(change: WordChange) -> list[Row]:
    """A row for each usage, in the order of the periods and their usages."""
    titles = sense_titles(change)
    usages = (usage for period in change.periods for usage in period.usages)
    rows: list[Row] = []
    for usage, plain in zip(usages, change.usage_rows(), strict=True):
        sense = "" if usage.sense is None else titles[usage.sense]
        row = plain | {
            "author": author_of(usage),
            "title": title_of(usage),
            "form": usage.text[usage.start : usage.end],
            "sense": sense,
            "confidence": None if usage.confidence is None else round(usage.confidence, 3),
            "checksum": _checksum(guard(usage.text), guard(sense)),
        }
        rows.append({name: row[name] for name in USAGE_COLUMNS})
    return rows


def usage_table(changes: Sequence[WordChange], notices: Sequence[str]) -> str:
    """The content of the file."""
    rows = [row for change in changes for row in usage_rows(change)]
    return csv_file_text(rows, USAGE_COLUMNS, notices)


def is_untouched_usage_table(content: bytes) -> bool:
    """Whether a file is such a table, and holds no correction that replacing it would lose."""
    if not has_columns(content, USAGE_COLUMNS):
        return False
    text = io.StringIO(content.decode("utf-8-sig", errors="replace"), newline="")
    try:
        rows = csv.DictReader(text, restval="")
        return all(row["checksum"] == _checksum(row["text"], row["sense"]) for row in rows)
    except csv.Error:
        return False


def _checksum(text: str, sense: str) -> str:
    # The letter keeps a spreadsheet from reading the digits as a number.
    return f"c{zlib.crc32(f'{text} {sense}'.encode()):08x}"
