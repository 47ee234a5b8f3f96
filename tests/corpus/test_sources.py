"""Texts as people have them, and an index that follows them."""

import csv
import datetime
import gzip
import io
import json
import os
import subprocess
import sys
import zipfile
from contextlib import closing

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from benchmarks.servers import wait_for
from helpers.corpora import words_of
from lexshift.corpus.index import writer
from lexshift.corpus.index.build import build_index
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.selection import Selection, Subcorpus
from lexshift.corpus.readers import limits
from lexshift.corpus.readers.dates import years_in_cell
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.text.errors import InputError
from lexshift.text.periods import Years

HEADER = ("Text", "Date", "Author")
ROWS = [
    ('The "old" bank, by the river.\nIt fell.', datetime.date(1905, 7, 4), "Ä"),
    ("A bank lent it.", datetime.date(1990, 1, 2), "B"),
]


def separated(delimiter=",", encoding="utf-8", above=()):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter).writerows([*above, HEADER, ROWS[0], (), ROWS[1]])
    return text.getvalue().encode(encoding)


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [("Letters",), (), HEADER, *ROWS]:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def columnar():
    content = io.BytesIO()
    parquet.write_table(pyarrow.table(list(zip(*ROWS, strict=True)), HEADER), content)
    return content.getvalue()


def json_lines():
    return "\n\n".join(json.dumps(dict(zip(HEADER, row, strict=True)), default=str) for row in ROWS)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def dated(found):
    return [(hit.usage.text, hit.years.first, hit.metadata.get("author")) for hit in found.sample]


TEXTS = {"a.txt": ROWS[0][0], "in/b.txt.gz": gzip.compress(ROWS[1][0].encode())}
SOURCES = {
    "csv": lambda: {"a.csv": separated()},
    "excel csv": lambda: {"a.CSV": separated(";", "utf-16", [("My letters",), ()])},
    "tsv.gz": lambda: {"a.tsv.gz": gzip.compress(separated("\t"))},
    "xlsx": lambda: {"a.xlsx": workbook()},
    "parquet": lambda: {"a.parquet": columnar()},
    "jsonl": lambda: {"a.jsonl": json_lines()},
    "zip": lambda: {"a.zip": zipped({"x/a.csv": separated(), "__MACOSX/._a.csv": b"\0"})},
    "metadata": lambda: TEXTS | {"list.csv": "File;Year;Author\nA;4.7.1905;Ä\nin\\b.txt;1990;B"},
    "zip with metadata": lambda: {
        "a.zip": zipped(TEXTS | {"m.tsv": "name\tdate\tauthor\na.txt\t1905\tÄ\nb\t1990.0\tB"})
    },
}


@pytest.mark.parametrize("kind", SOURCES)
def test_every_kind_of_source_gives_the_same_usages(index, find, kind):
    summary = index(SOURCES[kind]())
    assert (summary.documents, summary.words, summary.left_out) == (2, 12, [])
    expected = [('The "old" bank, by the river.', 1905, "Ä"), ("A bank lent it.", 1990, "B")]
    assert dated(find("bank")[0]) == expected


@pytest.mark.parametrize(
    ("cell", "years"),
    [
        *((cell, (1863, 1863)) for cell in ("1863", "1863.0", "1,863", "c. 1863", "18630704")),
        *((cell, (1863, 1863)) for cell in ("4 July 1863", "07/04/1863", "1863-07", "1863年7月")),
        ("1863-07-04T10:00:00+1000", (1863, 1863)),
        ("1863–1869", (1863, 1869)),
        ("1863-69", (1863, 1869)),
        ("1860s", (1860, 1869)),
        ("987", (987, 987)),
    ],
)
def test_dates_in_any_spelling(cell, years):
    assert years_in_cell(cell) == years


@pytest.mark.parametrize(
    "cell", ["04/07/63", "14927", "", "1863 (printed 1901)", "unknown", "1500 BC", "-1200"]
)
def test_an_unclear_date_is_never_guessed(cell):
    with pytest.raises(InputError, match="date"):
        years_in_cell(cell)


def test_dates_come_from_names_and_folders_and_every_other_file_is_listed(index, find):
    good = ["1801.txt", "a_1802-07-04.TXT", "1800/04.07.1803.txt", "18040704 речь.txt"]
    good += ["1805/ch/one.txt", "1806-1809.txt"]
    undated = ["notes.txt", "12345.txt", "1984 (1949).txt", "1805.pdf", "1850/speech_1950.txt"]
    broken = {"1806.txt": b" \n", "1807.txt": bytes(range(256)), "1808.txt.gz": b"\x1f\x8bcut"}
    broken |= dict.fromkeys(["a.zip", "a.xlsx", "a.parquet", "a.csv", "a.jsonl"], b"PK")
    texts = {name: f"A bank of {number}." for number, name in enumerate(good + undated)}
    summary = index(texts | broken | {".DS_Store": b""})
    assert [hit.years.last for hit in find("bank")[0].sample] == [
        1801,
        1802,
        1803,
        1804,
        1805,
        1809,
    ]
    assert {item.name for item in summary.left_out} == {*undated, *broken}
    assert index({}, date_from="folder").years == (1800, 1850)


def test_bad_rows_are_listed_each_time_and_the_rest_are_taken(index):
    table = {"a.csv": "body,when\nA bank.,1900\nAnother.,soon\n,1901\n"}
    for summary in (index(table, date_column="When"), index({}, date_column="When")):
        assert summary.documents == 1
        assert [item.name for item in summary.left_out] == ["a.csv, line 3", "a.csv, line 4"]


def test_a_stray_quotation_mark_costs_only_its_row(index, find):
    summary = index(
        {"a.csv": 'year,text\n1900,A bank.\n1901,"Stop," he said.\n1902,"Open\n1903,Banks.'}
    )
    assert [item.name for item in summary.left_out] == ["a.csv, line 3", "a.csv, line 4"]
    assert words_of(find("bank")[0]) == ["bank", "Banks"]


def test_cells_that_are_not_plain_text(index, find):
    book, columns = openpyxl.Workbook(), io.BytesIO()
    for row in (("text", "year"), ("In New_x000D_\nYork.", 1900)):
        book.active.append(row)
    book.save(sheet := io.BytesIO())
    fields = {"text": ["To New York."], "year": [1901], "md5": [bytes(range(16))]}
    parquet.write_table(pyarrow.table(fields), columns)
    line = json.dumps({"text": ["From", "New", "York"], "_text": "other", "year": 1902})
    index({"a.xlsx": sheet.getvalue(), "a.parquet": columns.getvalue(), "a.jsonl": line})
    assert words_of(find("new york")[0]) == ["New\nYork", "New York", "New York"]


def test_no_file_takes_a_date_or_a_name_that_is_not_its_own(index, find, tmp_path):
    names = [os.fsdecode(f"1850-{title}.txt".encode("cp1251")) for title in ("Война", "Слово")]
    texts = [*names, "1830-Е.Баратынский.txt", "a/1.txt", "b/2.txt"]
    listed = {"a/list.csv": "file,year\n1.txt,1900\n2.txt,1901"}
    summary = index({name: f"Bank {n}." for n, name in enumerate(texts)} | listed)
    assert [hit.years.last for hit in find("bank")[0].sample] == [1830, 1850, 1850, 1900]
    assert {item.name for item in summary.left_out} == {"a/list.csv, line 3", "b/2.txt"}
    archive = tmp_path / "export-2024.zip"
    archive.write_bytes(zipped({"1850.txt": "A bank.", "undated.txt": "No bank."}))
    assert build_index(archive, "en", tmp_path / "other", ReaderOptions()).years == (1850, 1850)


def test_an_oversize_file_is_refused_before_it_is_unpacked(index, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WHOLE_BYTES", 10**6)
    summary = index({"1900.txt.gz": gzip.compress(b"a " * 10**7), "1950.txt": "The bank."})
    assert "split it" in summary.left_out[0].reason


def test_a_file_of_a_whole_period_counts_only_where_it_fits(index, find, tmp_path):
    index({"1810-1860.txt": "a bank here\nno bank there"}, sentence_per_line=True)
    assert [hit.usage.text for hit in find("bank", [(1800, 1899)])[0].sample] == [
        "a bank here",
        "no bank there",
    ]
    assert find("bank", [(1800, 1850)])[0].sample == []
    with closing(CorpusIndex(tmp_path / "index ?#%")) as corpus:
        assert corpus.select(Selection((Subcorpus(Years(1800, 1850)),))).straddling == 1


def test_groups_take_turns_in_place_of_documents(index, find):
    rows = [f"A bank {n}.,1900,{'Prolific' if n > 4 else f'No. {n}'}" for n in range(60)]
    index({"a.csv": "\n".join(["text,year,Author", *rows])})
    authors = [hit.metadata["author"] for hit in find("bank", group_by="AUTHOR")[0].sample]
    assert (len(authors), authors.count("Prolific")) == (7, 2)
    with pytest.raises(InputError, match="no column 'writer'; it has author"):
        find("bank", group_by="writer")


def test_each_update_equals_a_cold_run(index, find, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_HELD_WORDS", 7)

    def texts(years, word):
        return {f"{year}.txt": f"A {word} of {year}. The {word} in {year}." for year in years}

    def state():
        with closing(CorpusIndex(tmp_path / "index ?#%")) as corpus:
            return corpus.hash, corpus.words, find("bank", size=9), find("meeting")

    index(texts(range(1910, 1920), "bank") | texts([1950], "meetings") | texts([1951], "meet"))
    before = state()
    (tmp_path / "texts/1950.txt").unlink()
    summary = index(texts([1900, 1912], "Banks") | {"list.csv": "file,year\n1915,1800"})
    assert (summary.files_read, summary.files_kept, summary.files_removed) == (3, 9, 1)
    updated = state()
    assert b"meetings" not in (tmp_path / "index ?#%").read_bytes()
    (tmp_path / "index ?#%").unlink()
    assert index({}).files_read == 12
    assert state() == updated != before


def test_a_kill_leaves_the_last_index_whole(index, find, tmp_path):
    index({"1900.txt": "The bank."})
    (tmp_path / "texts/1950.txt").write_text("Another bank stood here. " * 400_000)
    out = tmp_path / "index ?#%"
    command = ["index", tmp_path / "texts", "--language", "en", "--out", out]
    with subprocess.Popen([sys.executable, "-m", "lexshift.cli", *command]) as process:
        wait_for(lambda: list(tmp_path.glob(".*.unfinished")))
        with pytest.raises(InputError, match="another run"):
            build_index(tmp_path / "texts", "en", out, ReaderOptions())
        process.kill()
    assert words_of(find("bank")[0]) == ["bank"]
    assert index({"1950.txt": "Two banks."}).words == 4
    assert not list(tmp_path.glob(".*.unfinished"))


def test_ruslit_is_dated_by_its_own_tables(public_data, index, find):
    author = public_data / "ruslit/prose/Pushkin"
    summary = index({f"Pushkin/{path.name}": path.read_bytes() for path in author.iterdir()}, "ru")
    assert summary.documents == len(list(author.glob("*.txt")))
    assert (1833, 1836) in {hit.years for hit in find("капитан")[0].sample}
