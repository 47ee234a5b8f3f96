"""Tables that date and describe other files."""

import json

import pytest

from helpers.reading import read_files, read_source
from lexshift.text.errors import InputError

BOOKS = {"pg1342.txt": "It is so.", "pg1400.txt": "It was so."}


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("metadata.csv", "file,Year of publication,author"),
        ("list.csv", "Books by year, 2024\n\nfileid,reference-year,author-name"),
        ("list.csv", "Signatur,Entstehungsjahr,Verfasser"),
        ("metadata.txt", "File name,Date,Creator"),
    ],
)
def test_a_table_dates_its_files_under_any_usual_headings(tmp_path, name, header):
    table = f"{header}\npg1342.txt,1813,Austen\nPG1400,1861,Dickens\n"
    reading = read_files(tmp_path, BOOKS | {name: table})
    assert (reading.years, reading.skipped) == ({"pg1342.txt": "1813", "pg1400.txt": "1861"}, {})
    assert reading.documents[0].metadata["author"] == "Austen"
    assert reading.documents[0].date_from == f"column {header.split(',')[-2]!r} of {name}"


def test_columns_keep_their_headings_and_no_life_dates_a_text(tmp_path):
    table = "filename\tAuthor-Name\tauthor-birth\tauthor-gender\tfirst-edition\n"
    table += "pg1342\tA\t1775\tF\t1813"
    document = read_files(tmp_path, {"pg1342.txt": "So.", "m.tsv": table}).only
    assert document.years == (1813, 1813)
    assert document.metadata == {
        "author": "A",
        "author-name": "A",
        "author-birth": "1775",
        "author-gender": "F",
    }


def test_a_file_that_the_table_omits_or_leaves_blank_is_not_dated_by_its_name(tmp_path):
    texts = dict.fromkeys(["Orwell_1984.txt", "Dumas_1625.txt", "Clarke_2001.txt"], "So.")
    reading = read_files(tmp_path, texts | {"m.csv": "file,year\nOrwell_1984,1949\nDumas_1625,"})
    assert reading.years == {"Orwell_1984.txt": "1949"}
    assert "m.csv leaves its year blank" in reading.skipped["Dumas_1625.txt"]
    assert "m.csv gives it no date" in reading.skipped["Clarke_2001.txt"]
    assert list(read_source(tmp_path, date_from="name").years.values()) == ["2001", "1625", "1949"]


def test_a_table_of_a_few_exceptions_or_without_dates_leaves_the_rest_to_their_names(tmp_path):
    texts = dict.fromkeys(["1850.txt", "1851.txt", "a.txt"], "So.")
    tables = {"dates.csv": "file,year\na,1700", "authors.csv": "file,author,born\n1850,X,1801"}
    reading = read_files(tmp_path, texts | tables)
    assert reading.years == {"1850.txt": "1850", "1851.txt": "1851", "a.txt": "1700"}
    assert reading.documents[0].metadata["author"] == "X"


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("file,year\n1850,1813", {"date_column": "yaer"}, "no table has .*'yaer'.* 'file', 'year'"),
        ("file,year\n1850,1813", {"file_column": "path"}, "no table has .*'path'.* 'file', 'year'"),
        ("file,written,edition\n1850,1813,1901", {}, "several columns .*'written', 'edition'"),
        ("file,erschienen\n1850,1813", {}, "'erschienen' could be the date"),
        ("file,year,Year\n1850,1813,1814", {}, "two columns could be year"),
    ],
)
def test_a_table_is_never_passed_over_for_a_name(tmp_path, table, options, message):
    with pytest.raises(InputError, match=message):
        read_files(tmp_path, {"1850.txt": "So.", "m.csv": table}, **options)


def test_an_unclear_or_contradicted_date_leaves_its_file_out(tmp_path):
    table = "file,date\n1850,04/07/63\n1851,1813\n1851,1814"
    reading = read_files(tmp_path, {"1850.txt": "So.", "1851.txt": "So.", "m.csv": table})
    assert "two digits" in reading.skipped["1850.txt"]
    assert "both 1813 and 1814" in reading.skipped["1851.txt"]


def test_the_file_column_is_the_one_that_names_files_unless_the_user_says(tmp_path):
    table = "id,source,copy,year\n1,a.pdf,b,1800\n2,C:\\scans\\b.txt,a,1900"
    texts = {"a.txt": "So.", "b.txt": "So.", "m.csv": table}
    assert read_files(tmp_path, texts).years == {"a.txt": "1800", "b.txt": "1900"}
    assert read_source(tmp_path, file_column="Copy").years == {"a.txt": "1900", "b.txt": "1800"}


def test_a_table_among_texts_speaks_only_of_those(tmp_path):
    files = {"a/1.txt": "So.", "b/2.txt": "So.", "a/list.csv": "file,year\n1.txt,1900\n2.txt,1901"}
    reading = read_files(tmp_path, files)
    assert reading.years == {"a/1.txt": "1900"}
    assert reading.skipped.keys() == {"a/list.csv, line 3", "b/2.txt"}


def test_a_catalogue_of_far_more_than_the_files_at_hand(tmp_path):
    rows = "".join(f"pg{number},{1000 + number // 2}\n" for number in range(1500))
    reading = read_files(tmp_path, BOOKS | {"catalogue.csv": f"file,year\n{rows}"})
    assert reading.years == {"pg1342.txt": "1671", "pg1400.txt": "1700"}
    assert reading.skipped["catalogue.csv"].startswith("1,448 more rows")


def test_an_authors_name_is_the_same_however_its_accents_were_saved(tmp_path):
    table = "file,year,author\npg1342,1813,Müller\npg1400,1861,Mu\u0308ller"
    documents = read_files(tmp_path, BOOKS | {"m.csv": table}).documents
    assert [document.metadata["author"] for document in documents] == ["Müller"] * 2


def test_rows_about_folders_and_a_record_beside_a_text(tmp_path):
    files = {"prose/Gogol/a.txt": "So.", "authors.csv": "folder,author\nprose/Gogol,Gogol"}
    document = read_files(tmp_path, files | {"prose/Gogol/a.json": json.dumps({"year": 1835})}).only
    assert (document.years.first, document.metadata["author"]) == (1835, "Gogol")


def test_a_table_outside_the_source(tmp_path):
    (table := tmp_path / "m.csv").write_text("file,year,content\npg1342,1813,a novel\npg1400,1861,")
    first = read_files(tmp_path / "texts", BOOKS, metadata=table)
    assert list(first.years.values()) == ["1813", "1861"]
    table.write_text("file,year,content\npg1342,1813,a novel\npg1400,1860,")
    second = read_source(tmp_path / "texts", metadata=table)
    assert [first.signatures[name] == second.signatures[name] for name in BOOKS] == [True, False]
    table.write_text("file,year\nother,1813")
    with pytest.raises(InputError, match="none of its columns names a text file"):
        read_source(tmp_path / "texts", metadata=table)


def test_parlamints_export_has_a_document_for_each_speech(tmp_path):
    day = "ParlaMint-XX_2015-01-05"
    header = "Text_ID\tID\tTitle\tDate\tBody\tSpeaker_party\tSpeaker_name\tSpeaker_birth"
    rows = [
        f"{day}\t{day}.u{n}\tMinutes\t2015-01-05\tLower house\tP{n}\tName {n}\t1950" for n in (1, 2)
    ]
    speeches = f'{day}.u1\t"Order," I say. [[Laughter]]\n{day}.u2\tI agree.\n'
    reading = read_files(
        tmp_path, {f"{day}.txt": speeches, f"{day}-meta.tsv": "\n".join([header, *rows])}
    )
    assert not reading.skipped
    assert [
        (each.text, each.metadata["author"], each.metadata["speaker_party"])
        for each in reading.documents
    ] == [
        ('"Order," I say.', "Name 1", "P1"),
        ("I agree.", "Name 2", "P2"),
    ]
    assert reading.documents[0].date_from == f"column 'Date' of {day}-meta.tsv"
