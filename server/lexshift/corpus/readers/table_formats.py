"""Tables in every format that a corpus may come in, as rows of text."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice

from lexshift.corpus.readers.decoding import decode
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.table import (
    HEADER_WITHIN_LINES,
    IsHeader,
    Table,
    TableRow,
    column_name,
    separated_table,
)
from lexshift.text.errors import InputError

# A workbook has a table for each sheet. None stands for one without the header.
Tables = Iterator[tuple[str, Table | None]]


def read_tables(file: SourceFile, is_header: IsHeader, encoding: str | None) -> Tables:
    """Each table of the file, with what to add to the file's name in order to name it."""
    return _READERS[file.suffix](file, is_header, encoding)


def is_table(file: SourceFile) -> bool:
    return file.suffix in _READERS


def _separated(file: SourceFile, is_header: IsHeader, encoding: str | None) -> Tables:
    yield "", separated_table(decode(file.read(), encoding), is_header, {})


def _json_lines(file: SourceFile, is_header: IsHeader, encoding: str | None) -> Tables:
    def row(number: int, line: str) -> TableRow:
        try:
            return _record(number, json.loads(line))
        except (ValueError, AttributeError, RecursionError):
            return TableRow(number, {}, "not a JSON object")

    lines = enumerate(re.finditer(r"(?m)^.*$", decode(file.read(), encoding)), start=1)
    rows = (row(number, line[0]) for number, line in lines if line[0].strip())
    first = list(islice(rows, HEADER_WITHIN_LINES))
    columns = list(dict.fromkeys(name for each in first for name in each.cells))
    yield "", Table(columns, chain(first, rows)) if is_header(columns) else None


def _parquet(file: SourceFile, is_header: IsHeader, encoding: str | None) -> Tables:
    import pyarrow  # slow to import, and few corpora need it
    from pyarrow import parquet

    def rows() -> Iterator[TableRow]:
        try:
            records = (each for batch in table.iter_batches(256) for each in batch.to_pylist())
            yield from (_record(number, each) for number, each in enumerate(records, start=1))
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError("a damaged Parquet file") from error

    try:
        table = parquet.ParquetFile(pyarrow.BufferReader(file.read()))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError("not a Parquet file") from error
    columns = list(map(column_name, table.schema_arrow.names))
    yield "", Table(columns, rows()) if is_header(columns) else None


def _workbook(file: SourceFile, is_header: IsHeader, encoding: str | None) -> Tables:
    import openpyxl  # as with pyarrow
    from openpyxl.utils.escape import unescape

    def values(sheet: str) -> Iterator[list[str]]:
        try:
            workbook[sheet].reset_dimensions()  # some programs write them wrongly
            yield from (
                [_text(unescape(_text(cell))) for cell in cells] for cells in workbook[sheet].values
            )
        except Exception as error:  # it passes on whatever its zip and XML readers raise
            raise InputError("a damaged workbook") from error

    content = io.BytesIO(file.read())
    try:
        workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
    except Exception as error:
        raise InputError("not an XLSX workbook") from error
    for sheet in (each.title for each in workbook.worksheets):
        label = f" [{sheet}]" if len(workbook.worksheets) > 1 else ""
        yield label, _under_header(values(sheet), is_header)


def _under_header(lines: Iterable[list[str]], is_header: IsHeader) -> Table | None:
    numbered = enumerate(lines, start=1)
    for _, heading in islice(numbered, HEADER_WITHIN_LINES):
        if is_header(columns := list(map(column_name, heading))):
            rows = (
                TableRow(number, dict(zip(columns, cells, strict=False)))
                for number, cells in numbered
                if any(map(str.strip, cells))
            )
            return Table(columns, rows)
    return None


def _record(number: int, fields: Mapping[str, object]) -> TableRow:
    # Of `text` and `_text`, the plain name wins.
    names = sorted(fields, key=lambda name: name.lower() == column_name(name))
    return TableRow(number, {column_name(_text(name)): _text(fields[name]) for name in names})


def _text(value: object) -> str:
    if value is None or value != value:  # NaN is how pandas writes a blank
        return ""
    if isinstance(value, bytes):
        with suppress(InputError):
            return decode(value)
        return ""  # such as a hash
    if isinstance(value, list):
        parts = list(map(_text, value))  # paragraphs, or words
        return ("\n\n" if any(" " in part for part in parts) else " ").join(parts)
    # JSON can spell half a surrogate pair, which no file can store.
    return str(value).encode(errors="replace").decode()


_READERS: dict[str, Callable[[SourceFile, IsHeader, str | None], Tables]] = {
    ".csv": _separated,
    ".tsv": _separated,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".parquet": _parquet,
    ".xlsx": _workbook,
}
