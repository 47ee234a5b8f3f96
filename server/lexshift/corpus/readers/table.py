"""Reads the table that a user gives to a command, in any table format."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from lexshift.corpus.readers.files import given_file
from lexshift.corpus.readers.limits import within_memory
from lexshift.corpus.readers.registry import table_format_of
from lexshift.corpus.readers.rows import TableRow, check_unique, column_name
from lexshift.text.errors import InputError

__all__ = ["TableRow", "column_name", "read_table"]


def read_table(
    path: Path,
    layouts: Sequence[Collection[str]],
    aliases: Mapping[str, str],
    encoding: str | None = None,
) -> list[TableRow]:
    """The rows under the first header that names every column of one of `layouts`.

    Cells are keyed by `column_name`, after `aliases` have replaced the names that they list.
    """

    def key(heading: str) -> str:
        return aliases.get(column_name(heading), column_name(heading))

    def has_layout(headings: Sequence[str]) -> bool:
        names = set(map(key, headings))
        return any(names.issuperset(layout) for layout in layouts)

    try:
        with within_memory():
            file = given_file(path, encoding)
            tables = table_format_of(file).read(file, has_layout)
            table = next((each for each in tables if has_layout(each.headings)), None)
            if table is None:
                expected = " or ".join(", ".join(layout) for layout in layouts)
                raise InputError(f"no header with the columns {expected}")
            names = list(map(key, table.headings))
            for layout in layouts:
                check_unique(names, layout)
            rows = [
                row
                if row.problem
                else TableRow(
                    row.line,
                    dict.fromkeys(names, "") | {key(at): cell for at, cell in row.cells.items()},
                )
                for row in table.rows()
            ]
        if not rows:
            raise InputError("no rows under the header")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return rows
