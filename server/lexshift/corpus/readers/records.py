"""Turns the nested values of JSON, Parquet and workbooks into cells of text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.decoding import decode, detect_encoding
from lexshift.corpus.readers.rows import Table, TableRow, column_name
from lexshift.text.errors import InputError

# An object with one of these keys stands for the value under it, as {"$date": ...} does in
# MongoDB's exports and {"rendered": ...} in WordPress's.
_VALUE_KEYS = ("$date", "$numberLong", "rendered", "#text", "@value", "text", "content", "line")


def table_of_records(rows: Iterable[TableRow]) -> Table:
    """A table whose headings are the keys that its first records have."""
    spellings: dict[str, str] = {}

    def respelt(row: TableRow) -> TableRow:
        """Records may spell one key in several ways, such as `Text` and `text`."""
        keys = [spellings.setdefault(column_name(key), key) for key in row.cells]
        if len(set(keys)) < len(keys):
            return row
        return TableRow(row.line, dict(zip(keys, row.cells.values(), strict=True)), row.problem)

    table = Table([], map(respelt, rows))
    table.headings = list(dict.fromkeys(key for row in table.first_rows for key in row.cells))
    return table


def record_row(line: int, record: object) -> TableRow:
    """A record as a row. `{"meta": {"author": "X"}}` has the column `meta.author`."""
    if not isinstance(record, Mapping):
        return TableRow(line, {}, "not a JSON object")
    try:
        cells = _flattened("", record, 0)
    except InputError as error:
        return TableRow(line, {}, str(error))
    # Of `text` and `_text`, the plain name wins.
    return TableRow(
        line,
        {
            key: cell
            for key, cell in cells.items()
            if key[:1].isalnum() or (key and column_name(key) not in cells)
        },
    )


def cell_text(value: object) -> str:
    """A number, date or string as text."""
    if value is None or value != value:  # NaN is how pandas writes a blank
        return ""
    if isinstance(value, bytes):
        with suppress(InputError):
            return decode(value, detect_encoding(value))
        return ""  # such as a hash
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    # JSON can spell half a surrogate pair, which no file can store.
    return str(value).encode(errors="replace").decode()


def _flattened(name: str, value: object, depth: int) -> dict[str, str]:
    if depth > limits.MAX_JSON_DEPTH:
        raise InputError(f"nested over {limits.MAX_JSON_DEPTH} deep")
    if isinstance(value, dict):
        cells: dict[str, str] = {}
        standing_for = next((key for key in _VALUE_KEYS if name and key in value), None)
        for key, inner in value.items():
            inner_name = f"{name}.{cell_text(key)}" if name else cell_text(key).strip()
            cells |= _flattened(name if key == standing_for else inner_name, inner, depth + 1)
        return cells
    if isinstance(value, list | tuple):
        parts: dict[str, list[str]] = defaultdict(list)
        for item in value:
            for key, cell in _flattened(name, item, depth + 1).items():
                parts[key].append(cell)
        return {key: _joined(cells) for key, cells in parts.items()} or {name: ""}
    return {name: cell_text(value)}


def _joined(parts: list[str]) -> str:
    """A list holds either paragraphs or words."""
    return ("\n\n" if any(" " in part for part in parts) else " ").join(parts)
