"""Tables with a pair of usages in each row."""

import re
from collections.abc import Sequence

from lexshift.corpus.locate import locate
from lexshift.corpus.readers.table import TableRow
from lexshift.text.errors import InputError
from lexshift.text.usage import Usage

PAIR_LAYOUTS = (
    ("text1", "start1", "end1", "text2", "start2", "end2"),
    ("word", "text1", "text2"),
    ("lemma", "text1", "text2"),
)
PAIR_ALIASES = {
    f"{name}{side}": f"text{side}" for name in ("sentence", "context") for side in (1, 2)
}

# Spreadsheets and pandas write whole numbers as 14.0 or 14,00.
_WHOLE_NUMBER = re.compile(r"\s*([+-]?\d{1,9})(?:[.,]0{1,2})?\s*")


def read_offsets(row: TableRow, columns: Sequence[str]) -> list[int] | None:
    """The numbers in `columns`, or None if all are blank. A row that fills only some is refused."""
    if not any(row.cells.get(column, "").strip() for column in columns):
        return None
    offsets = []
    for column in columns:
        if column not in row.cells:
            raise InputError(f"there are offsets, but no column {column}")
        match = _WHOLE_NUMBER.fullmatch(row.cells[column])
        if not match:
            raise InputError(f"{column} must be a whole number, not {row.cells[column][:20]!r}")
        offsets.append(int(match[1]))
    return offsets


def row_word(row: TableRow) -> str:
    """The word that a row is about, or an empty string if it gives only offsets."""
    return row.cells.get("word") or row.cells.get("lemma", "")


def read_pair(row: TableRow, language: str | None) -> tuple[Usage, Usage]:
    """A row's two usages: at its offsets, or else wherever its word is found."""

    def usage(side: int) -> Usage:
        text = row.cells[f"text{side}"]
        if offsets := read_offsets(row, (f"start{side}", f"end{side}")):
            return Usage(text, offsets[0], offsets[1])
        try:
            return Usage(text, *locate(row_word(row), text, language))
        except InputError as error:
            raise InputError(f"text{side}: {error}") from error

    return usage(1), usage(2)
