"""Writes results to standard output as a table, CSV or JSON, and notes to standard error."""

import json
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import regex
from rich.cells import cell_len

from lexshift.cli.output.files import write_file
from lexshift.cli.output.spreadsheet import Row, csv_text
from lexshift.client import ModelStamp


class Aligned(str):
    """A table's cell whose leading spaces are meant. Its text has been through `one_line`."""


def note(message: str) -> None:
    """Tell the user something that is no result, in one line on standard error."""
    print(one_line(message), file=sys.stderr, flush=True)


def one_line(text: str) -> str:
    """Text that cannot move the cursor or command the terminal."""
    return regex.sub(r"[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+", " ", text)


def stamp_fields(model: ModelStamp) -> dict[str, str]:
    """The columns that say which model gave a row."""
    return {"model": model.name, "revision": model.revision, "precision": model.precision}


def write_results(
    form: str,
    rows: Sequence[Row],
    model: ModelStamp | None,
    columns: Sequence[str],
    more: Row | None = None,
) -> None:
    """The table shows `columns`. CSV has every plain field, and JSON the nested ones and `more`.

    `model` is None where each row names its own.
    """
    stamp = stamp_fields(model) if model else {}
    if form == "json":
        document = {"results": rows, **(more or {}), **stamp, "lexshift": version("lexshift")}
        print(json.dumps(document, ensure_ascii=False, indent=2))
    elif form == "csv":
        stamped = [{**row, **stamp} for row in rows]
        sys.stdout.write(_csv(stamped) if rows else csv_text([], columns))
    else:
        write_table(rows, columns)
        if model:
            print(
                "\n"
                + one_line(f"Model {model.name}, revision {model.revision}, {model.precision}.")
            )


def write_rows(form: str, rows: Sequence[Row]) -> None:
    """Rows that need not have the same fields."""
    rows = _filled(rows)
    write_results(form, rows, None, list(rows[0]))


def write_csv_file(path: Path, rows: Sequence[Row]) -> None:
    """Rows that need not have the same fields."""
    write_file(path, _csv(_filled(rows)))


def _filled(rows: Sequence[Row]) -> list[Row]:
    blank = dict.fromkeys(name for row in rows for name in row)
    return [blank | dict(row) for row in rows]


def _csv(rows: Sequence[Row]) -> str:
    plain = [name for name, value in rows[0].items() if not isinstance(value, dict | tuple)]
    return csv_text(rows, plain)


def write_table(rows: Sequence[Row], columns: Sequence[str], indent: str = "") -> None:
    """Never wrapped or cut, so that it can be piped. A column with nothing in it is left out."""
    aligned = []
    for name in columns:
        values = [row[name] for row in rows]
        if not any(map(_table_cell, values)):
            continue
        cells = [name, *map(_table_cell, values)]
        width = max(map(cell_len, cells))
        is_text = any(isinstance(value, str | bool) for value in values)
        gaps = [" " * (width - cell_len(cell)) for cell in cells]
        aligned.append(
            [c + gap if is_text else gap + c for c, gap in zip(cells, gaps, strict=True)]
        )
    for line in zip(*aligned, strict=True):
        print(indent + "  ".join(line).rstrip())


def _table_cell(value: object) -> str:
    if value is None or value is False:
        return ""
    if isinstance(value, Aligned):
        return value
    if value is True:
        return "yes"
    return f"{value:.3f}" if isinstance(value, float) else one_line(str(value))
