"""Tables with a document in each row."""

import bz2
import csv
import datetime
import gzip
import io
import json
import lzma

import openpyxl
import pyarrow
import pytest
from backports import zstd
from pyarrow import parquet

from helpers.reading import read_files, read_source, zipped

HEADER = ("Text", "Date", "Author")
ROWS = [
    ('The "old" bank, by the river.\nIt fell.', datetime.date(1905, 7, 4), "Ä"),
    ("A bank lent it.", datetime.date(1990, 1, 2), "B"),
]
RECORDS = [dict(zip(HEADER, map(str, row), strict=True)) for row in ROWS]
JSON_LINES = "\n\n".join(map(json.dumps, RECORDS)).encode()


def separated(delimiter=",", encoding="utf-8", above=()):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter).writerows([*above, HEADER, ROWS[0], (), ROWS[1]])
    return text.getvalue().encode(encoding)


def xlsx(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def ods():
    def cell(value):
        if isinstance(value, datetime.date):
            return f'<table:table-cell office:value-type="date" office:date-value="{value}"/>'
        lines = "".join(f"<text:p>{line}</text:p>" for line in value.split("\n"))
        return f'<table:table-cell office:value-type="string">{lines}</table:table-cell>'

    rows = (
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in [HEADER, *ROWS]
    )
    table = f'<table:table table:name="A">{"".join(rows)}</table:table>'
    table = f"<office:document-content>{table}</office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": table})


def columnar(columns):
    parquet.write_table(pyarrow.table(columns), content := io.BytesIO())
    return content.getvalue()


BY_COLUMN = {name: [record[name] for record in RECORDS] for name in HEADER}
TABLES = {
    "a.csv": separated,
    "a.CSV": lambda: separated(";", "utf-16", [("My letters",), ()]),
    "unicode-text.txt": lambda: separated("\t", "utf-16"),
    "a.tsv.gz": lambda: gzip.compress(separated("\t")),
    "a.xlsx": lambda: xlsx([("Letters",), (), HEADER, *ROWS]),
    "a.ods": ods,
    "a.parquet": lambda: columnar(BY_COLUMN | {"md5": [bytes(range(16))] * 2}),
    "a.jsonl.bz2": lambda: bz2.compress(JSON_LINES),
    "lines.json.xz": lambda: lzma.compress(JSON_LINES),
    "dump.zst": lambda: zstd.compress(JSON_LINES),
    "array.json": lambda: json.dumps(RECORDS, indent=2),
    "array.jsonl": lambda: json.dumps(RECORDS),
    "jq.json": lambda: "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "envelope.json": lambda: json.dumps({"date": "2024", "data": {"posts": RECORDS}}),
    "by-id.json": lambda: json.dumps({"a": RECORDS[0], "b": RECORDS[1]}),
    "lists.json": lambda: json.dumps(BY_COLUMN),
    "pandas.json": lambda: json.dumps({name: dict(enumerate(BY_COLUMN[name])) for name in HEADER}),
    "split.json": lambda: json.dumps({"columns": HEADER, "data": ROWS}, default=str),
}


@pytest.mark.parametrize("name", TABLES)
def test_every_table_format_gives_the_same_documents(tmp_path, name):
    reading = read_files(tmp_path, {name: TABLES[name]()})
    assert not reading.skipped
    assert [
        (each.text, each.years.first, each.metadata["author"]) for each in reading.documents
    ] == [(text, date.year, author) for text, date, author in ROWS]
    assert reading.documents[0].date_from == "column 'Date'"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            {"rendered": "<p>The caf&eacute;.</p><p>Shut.</p>", "protected": False},
            "The café.\n\nShut.",
        ),
        ([{"speaker": "A", "line": "Hello there"}, {"line": "And you"}], "Hello there\n\nAnd you"),
        (["From", "New", "York"], "From New York"),
        (
            "If a <b and c> d, R&D &notes; <s>stay</s>.",
            "If a <b and c> d, R&D &notes; <s>stay</s>.",
        ),
    ],
)
def test_nested_json_gives_text_and_columns(tmp_path, text, expected):
    record = {"text": text, "_text": "other", "date": {"$date": "2021-03-12T00:00:00Z"}}
    record |= {"meta": {"author": "X"}, "comments": [{"text": "First!", "date": "2022"}]}
    document = read_files(tmp_path, {"a.json": json.dumps(record)}).only
    assert (document.text, document.years.first) == (expected, 2021)
    assert document.metadata["meta.author"] == document.metadata["author"] == "X"


def test_an_object_that_is_no_text_is_never_read_as_one(tmp_path):
    record = json.dumps({"year": 1900, "text": {"de": "Die Bank.", "en": "The bank."}})
    assert "'text.de', 'text.en'" in read_files(tmp_path, {"a.jsonl": record}).skipped["a.jsonl"]
    assert read_source(tmp_path, text_column="text.en").only.text == "The bank."


@pytest.mark.parametrize(
    ("record", "column"),
    [
        ({"created_utc": 1615507200, "retrieved_on": 1700000000}, "created_utc"),
        ({"created_at": "2019-01-01", "Publication Year": 2021}, "Publication Year"),
        ({"publication": "The Times", "posted": "2021-03-12"}, "posted"),
        ({"timestamp_ms": 1615507200000, "created_at": "2021-03-12"}, "timestamp_ms"),
        ({"created_at": "2021-03-12", "quoted": {"date": "2009"}}, "created_at"),
        ({"author": {"year": 1970}, "meta": {"date": "2021"}}, "meta.date"),
    ],
)
def test_the_sure_date_column_is_taken_and_named(tmp_path, record, column):
    document = read_files(tmp_path, {"a.jsonl": json.dumps(record | {"body": "So."})}).only
    assert (document.years.first, document.date_from) == (2021, f"column {column!r}")


def test_columns_that_could_each_be_the_date_are_listed(tmp_path):
    table = {"a.csv": "id,created_at,publication,text\n1,2019-01-01,1813,So."}
    assert "'created_at', 'publication'" in read_files(tmp_path, table).skipped["a.csv"]
    assert read_source(tmp_path, date_column="publication").only.years.first == 1813


def test_a_table_is_dated_by_its_name_only_on_request(tmp_path):
    reading = read_files(tmp_path, {"export_2024.csv": "text,when\nSo.,63-07-04"})
    assert "no date column; it has 'text', 'when'" in reading.skipped["export_2024.csv"]
    assert read_source(tmp_path, date_from="name").only.years.first == 2024
    assert (
        read_source(tmp_path, date_column="When", date_pattern="18%y-%m-%d").only.years.first
        == 1863
    )


def test_each_bad_row_costs_only_itself(tmp_path):
    files = {
        "a.csv": 'year,text\n1900,Good.\n1901,"Stop," he said.\n1902,"Open\n'
        "soon,Undated.\n1903,\n1904,Good.",
        "b.jsonl": '{"year": 1905, "text": "Good."}\n{"year": 19\n[1]\n'
        '{"Year": 1906, "TEXT": "Good."}',
    }
    reading = read_files(tmp_path, files)
    assert list(reading.years.values()) == ["1900", "1904", "1905", "1906"]
    lines = [f"a.csv, line {n}" for n in (3, 4, 5, 6)] + [f"b.jsonl, line {n}" for n in (2, 3)]
    assert list(reading.skipped) == lines


def test_a_workbooks_escapes_are_undone(tmp_path):
    book = xlsx([("text", "year"), ("In New_x000D_\nYork.", 1900)])
    assert read_files(tmp_path, {"a.xlsx": book}).only.text == "In New\r\nYork."
