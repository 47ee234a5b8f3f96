"""JSON: a record on each line, an array of records, or an object that holds them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.file_format import TableFormat
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.records import record_row, table_of_records
from lexshift.corpus.readers.rows import HEADER_WITHIN_LINES, HeaderRating, Table, TableRow
from lexshift.text.errors import InputError

_BEGINNING = re.compile(r'(?:\[\s*)?\{\s*"[^"\n]{0,200}"\s*:')
_SPACE = re.compile(r"\s*")
# Line breaks that were typed into a string are taken as they are.
_DECODER = json.JSONDecoder(strict=False)


def _read(file: SourceFile, rate: HeaderRating) -> Iterator[Table]:
    if _has_a_record_on_each_line(file):
        lines = enumerate(file.lines(), start=1)
        yield table_of_records(_line_row(number, line) for number, line in lines if line.strip())
        return
    values = list(_values(file.text(limits.MAX_TREE_BYTES)))
    tables = (
        table_of_records(record_row(number, each) for number, each in enumerate(records, start=1))
        for records in _possible_records(values[0] if len(values) == 1 else values, rate)
    )
    yield max(tables, key=lambda table: rate(table.headings), default=Table([], []))


def _has_a_record_on_each_line(file: SourceFile) -> bool:
    if file.head().startswith("[") or re.match(r"\{\s*\n", file.head()):
        return False
    if file.suffix in (".jsonl", ".ndjson"):
        return True
    lines = list(islice(filter(str.strip, file.lines()), HEADER_WITHIN_LINES))
    return len(lines) > 1 and not _line_row(1, lines[0]).problem


def _line_row(number: int, line: str) -> TableRow:
    with suppress(ValueError, RecursionError):
        return record_row(number, _DECODER.decode(line.strip().removesuffix(",")))
    return TableRow(number, {}, "not a JSON object")


def _values(text: str) -> Iterator[Any]:
    """Programs such as jq write one value after another."""
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, space.end())
        except RecursionError:
            raise InputError(f"nested over {limits.MAX_JSON_DEPTH} deep") from None
        except ValueError as error:
            raise InputError(f"not valid JSON: {error}") from error
        yield value


def _possible_records(value: Any, rate: HeaderRating, depth: int = 0) -> Iterator[list[Any]]:
    """Each way to see a value as a list of records. Of equally good ones, the first is taken."""
    if isinstance(value, list):
        yield value
    if not isinstance(value, dict) or depth > 4:
        return
    inner = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):  # pandas
        columns = list(map(str, value["columns"]))
        rows = (row if isinstance(row, list) else [] for row in value["data"])
        yield [dict(zip(columns, row, strict=False)) for row in rows]
    if len(inner) > 1 and all(isinstance(each, list) for each in inner):
        if len(set(map(len, inner))) == 1:  # a list for each column
            yield [dict(zip(value, row, strict=True)) for row in zip(*inner, strict=True)]
    elif inner and all(isinstance(each, dict) for each in inner):
        if all(key.isdigit() for key in inner[0]):  # pandas again: an object for each column
            yield [{name: value[name].get(row) for name in value} for row in inner[0]]
        elif len(inner) > 1 and inner[0].keys() & inner[1].keys():  # records under their ids
            yield [{"id": key} | record for key, record in value.items()]
    if rate(list(value)) == 1:  # one record, whatever lists of comments and the like it holds
        yield [value]
    for each in islice(inner, HEADER_WITHIN_LINES):
        for records in _possible_records(each, rate, depth + 1):
            if records and isinstance(records[0], dict):
                yield records
    if depth == 0:
        yield [value]
        if len(inner) == 1 and isinstance(inner[0], dict):  # one record under its id
            yield [{"id": key} | record for key, record in value.items()]


FORMAT = TableFormat(
    suffixes=(".json", ".jsonl", ".ndjson"),
    recognise=lambda file, head: _BEGINNING.match(head),
    read=_read,
    max_bytes=limits.MAX_STREAM_BYTES,
)
