"""Archives, encodings, and input that is too large or is damaged."""

import gzip
import io
import os
import re
import tarfile

import pytest

from helpers.reading import read_files, read_source, zipped
from lexshift.corpus.readers import limits

TEXTS = {
    "a/one.txt": b"One.",
    "two.txt.gz": gzip.compress(b"Two."),
    "m.csv": b"file,year\none,1850\ntwo,1900",
}


def tarred(members, mode="w"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=mode) as archive:
        for name, member in members.items():
            entry = tarfile.TarInfo(f"./{name}")
            entry.size = len(member)
            archive.addfile(entry, io.BytesIO(member))
    return content.getvalue()


ARCHIVES = {
    "a.zip": lambda: zipped(TEXTS | {"__MACOSX/._a.csv": b"\0"}),
    "a.tar": lambda: tarred(TEXTS),
    "a.tgz": lambda: tarred(TEXTS, "w:gz"),
    "a.tar.bz2": lambda: tarred(TEXTS, "w:bz2"),
    "a.tar.xz": lambda: tarred({"inner.zip": zipped(TEXTS)}, "w:xz"),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_is_a_folder(tmp_path, name):
    for reading in (read_files(tmp_path, {name: ARCHIVES[name]()}), read_source(tmp_path / name)):
        assert [(each.text, each.years.first) for each in reading.documents] == [
            ("One.", 1850),
            ("Two.", 1900),
        ]
        assert not reading.skipped


def test_the_sources_own_name_dates_nothing(tmp_path):
    (archive := tmp_path / "export-2024.zip").write_bytes(
        zipped({"1850.txt": "A.", "undated.txt": "B."})
    )
    assert read_source(archive).years == {"1850.txt": "1850"}


def test_every_file_that_gives_no_text_is_listed(tmp_path):
    files = {"1806.txt": b" \n", "1807.txt": bytes(range(256)), "1808.txt.gz": b"\x1f\x8bcut"}
    files |= {
        "1850/README.md": b"About.",
        "1809.txt.zst": b"no",
        "1810.tar.gz": ARCHIVES["a.tgz"]()[:-30],
    }
    suffixes = "zip tar xlsx ods xls parquet csv json jsonl pdf docx epub xml conllu jpg"
    files |= {f"1805.{suffix}": b"PK" for suffix in suffixes.split()}
    reading = read_files(tmp_path, files | {".DS_Store": b""})
    assert (reading.documents, reading.skipped.keys()) == ([], files.keys())


def test_our_own_outputs_are_no_part_of_the_corpus_that_they_lie_in(tmp_path):
    outputs = {
        "usages.csv": "\ufeffword,period,year,document,text,start,end\nso,a,1850,1850.txt,So.,0,2",
        "results.json": '{"lexshift": "0.2.0", "results": [{"text": "So.", "year": 1850}]}',
        "1850.html": '<html><meta name="generator" content="lexshift 0.2.0"><p>So.',
    }
    reading = read_files(tmp_path, outputs | {"1850.txt": "So."})
    assert reading.skipped == dict.fromkeys(outputs, "an output of lexshift")
    assert read_source(tmp_path / "usages.csv").only.text == "So."


def test_names_that_are_not_utf8_stay_apart(tmp_path):
    names = [os.fsdecode(f"1850-{title}.txt".encode("cp1251")) for title in ("Война", "Слово")]
    assert len(read_files(tmp_path, dict.fromkeys(names, "So.")).years) == 2


def test_ascii_is_never_taken_for_another_script(tmp_path):
    text = "It printed ~{abcd~} and +ZeVnLIqe- again."
    assert read_files(tmp_path, {"1850.txt": text}).only.text == text


def test_a_guessed_encoding_is_reported_and_a_given_one_is_held_to(tmp_path, caplog):
    text = "Война и мир.\nРоман в четырёх томах, который начинается вечером."
    assert read_files(tmp_path, {"1850.txt": text.encode("cp1251")}).only.text == text
    assert "'1850.txt': not UTF-8, so read as cp1251" in caplog.text
    damaged = read_files(tmp_path, {"1850.txt": text.encode() + b"\xff."}, encoding="utf-8")
    assert "line 2 cannot be read as utf-8" in damaged.skipped["1850.txt"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("1850.txt.gz", lambda: gzip.compress(b"a " * 10**6)),
        ("1850.tgz", lambda: tarred({"a.txt": b"a " * 10**6}, "w:gz")),
        ("1850.docx", lambda: zipped({"word/document.xml": "a " * 10**6})),
        ("a.jsonl.gz", lambda: gzip.compress(b'{"text": "a", "year": 1850}\n' * 10**5)),
    ],
    ids=["text", "tar", "docx", "lines"],
)
def test_a_file_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(limits, "MAX_WHOLE_BYTES", limits.MIB)
    reading = read_files(tmp_path, {name: content(), "1950.txt": "So."})
    assert "over the limit of 1 MiB" in reading.skipped[name]
    assert reading.years == {"1950.txt": "1950"}


def test_nesting_past_the_limits_is_refused(tmp_path):
    archive = zipped({"1850.txt": "So."})
    for _ in range(limits.MAX_ARCHIVE_DEPTH):
        archive = zipped({"a.zip": archive})
    files = {
        "a.zip": archive,
        "1850.xml": f"<TEI><text>{'<p>' * 300}So.{'</p>' * 300}</text></TEI>",
        "1850.html": f"<html>{'<div>' * 3000}So.",
        "a.json": "[" * 100_000,
        "b.jsonl": '{"year": 1850, "text": ' + "[" * 40 + "]" * 40 + "}",
    }
    reading = read_files(tmp_path, files)
    assert not reading.documents
    assert [bool(re.search("deep|depth", reason)) for reason in reading.skipped.values()] == [
        True
    ] * 5


@pytest.mark.parametrize("text", ["Пот стекал со лба. ", "Il était déjà là. ", "我在银行工作。"])
def test_a_damaged_byte_never_garbles_the_rest_of_a_file(index, text):
    whole = text.encode() * 40
    summary = index({"1900.txt": whole + b"\xff" + whole, "1901.txt": "A bank."})
    assert [(each.name, "damaged character" in each.reason) for each in summary.left_out] == [
        ("1900.txt", True)
    ]
