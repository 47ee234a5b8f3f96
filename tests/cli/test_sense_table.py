import csv
import io
import json

import openpyxl
import pytest

from lexshift.cli.sense_table import read_senses
from lexshift.text.errors import InputError

TERMS = {"bank": (), "lamp": ()}


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def save(path, rows, columns=None, encoding="utf-8", title="", **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, columns or list(rows[0]), extrasaction="ignore", **dialect)
    writer.writeheader()
    writer.writerows(rows)
    path.write_bytes((title + text.getvalue()).encode(encoding))
    return path


def read(tmp_path, content, terms=TERMS):
    (tmp_path / "senses.csv").write_text(content)
    senses = read_senses(tmp_path / "senses.csv", terms, "en")
    return [
        (label.sense, f"{label.text[: label.start]}[{label.text[label.start : label.end]}]")
        for labels in senses.values()
        for label in labels
    ]


@pytest.fixture
def corrected(study, tmp_path):
    """The rows of `--usages`, relabelled against the model, with names that need a guard."""
    assert study("bank", "lamp", "--usages", tmp_path / "usages.csv")[0] == 0
    rows = rows_of(tmp_path / "usages.csv")
    for number, row in enumerate(rows):
        row["sense"] = ["'=shore", "money;'-loans", "Übriges"][number % 3]
    return rows


def test_a_corrected_table_comes_back_exactly(study, corrected, tmp_path):
    assert any(row["text"].startswith("'-- So;' --") for row in corrected)
    for row in corrected:
        assert row["text"][int(row["start"]) : int(row["end"])] == row["form"]
        assert (row["form"].rstrip("s"), row["labelled_by"]) == (row["word"], "model")
    files = ("--senses", save(tmp_path / "mine.csv", corrected), "--usages", tmp_path / "again.csv")
    status, out, _ = study("bank", "lamp", *files, "--format", "json")
    assert status == 0

    def by_usage(rows):
        return {(row["text"], row["start"], row["end"]): row["sense"] for row in rows}

    again = rows_of(tmp_path / "again.csv")
    assert by_usage(again) == by_usage(corrected)
    assert {(row["labelled_by"], row["confidence"]) for row in again} == {("user", "1.0")}
    for word in json.loads(out)["words"]:
        assert {sense["name"] for sense in word["senses"]} == {"=shore", "money;-loans", "Übriges"}


def test_a_table_gives_the_same_labels_however_a_spreadsheet_saves_it(corrected, tmp_path):
    def labels(rows, **how):
        senses = read_senses(save(tmp_path / "saved.csv", rows, **how), TERMS, "en")
        return {
            word: [(label.text, label.start, label.end, label.sense) for label in own]
            for word, own in senses.items()
        }

    clean = labels(corrected)
    assert sum(map(len, clean.values())) == 96
    assert labels(corrected, delimiter=";", encoding="cp1252", title="My senses\r\n\r\n") == clean
    assert labels(corrected, delimiter="\t", encoding="utf-16") == clean
    assert (
        labels(sorted(corrected, key=lambda row: row["text"]), columns=sorted(corrected[0]))
        == clean
    )
    assert labels(corrected, columns=["sense", "text", "word"]) == clean
    book = openpyxl.Workbook()
    for cells in (corrected[0].keys(), *(row.values() for row in corrected)):
        book.active.append([int(cell) if cell.isdigit() else cell for cell in cells])
    book.save(tmp_path / "saved.xlsx")
    assert read_senses(tmp_path / "saved.xlsx", TERMS, "en") == read_senses(
        save(tmp_path / "saved.csv", corrected), TERMS, "en"
    )
    for edit in (
        lambda row: {"start": "", "end": ""},
        lambda row: {"start": row["start"] + ".0", "end": "", "form": ""},
        lambda row: {"start": int(row["start"]) + 1, "end": int(row["end"]) + 1, "form": ""},
        lambda row: {"text": row["text"].removeprefix("'"), "word": row["word"].upper()},
        lambda row: {"word": "", "sense": row["sense"] + " "},
    ):
        assert labels([row | edit(row) for row in corrected]) == clean


def test_blank_senses_are_left_to_the_model(study, corrected, tmp_path):
    rows = [row | {"sense": "" if number >= 4 else "mine"} for number, row in enumerate(corrected)]
    files = ("--senses", save(tmp_path / "mine.csv", rows), "--usages", tmp_path / "again.csv")
    status, table, _ = study(rows[0]["word"], *files)
    again = rows_of(tmp_path / "again.csv")
    assert (status, "you, with 4 labels" in table) == (0, True)
    assert [row["labelled_by"] for row in again] == ["user"] * 4 + ["model"] * 44


def test_one_sentence_may_have_two_senses_in_two_documents(tmp_path):
    table = "word,text,sense,document\nbank,A bank.,shore,1850.txt\nbank,A bank.,money,1950.txt\n"
    assert read(tmp_path, table) == [("money", "A [bank]"), ("shore", "A [bank]")]


def test_the_word_is_found_in_examples(tmp_path):
    table = (
        "Sense,Lemma,Sentence,start,end\n"
        "a,bank,Two banks failed.,,\n"
        "b,bank,The bank faces the bank.,19,23\n"
        "c,bank,The bank faces the bank.,,\n"
        "d,bank,An edited bank and a later bank.,24,28\n"
        "e,bank,The old bancke broke.,8,14\n"
    )
    assert read(tmp_path, table) == [
        ("a", "Two [banks]"),
        ("b", "The bank faces the [bank]"),
        ("c", "The [bank]"),
        ("d", "An edited bank and a later [bank]"),
        ("e", "The old [bancke]"),
    ]


def test_every_bad_row_is_named_before_the_corpus_is_read(lexshift, speeches, tmp_path):
    (tmp_path / "senses.csv").write_text(
        "word,text,sense,start,end\n"
        "bank,The bank failed.,money,,\n"
        "bank,The boat sank.,shore,4,8\n"
        "bank,,shore,,\n"
        "bank,The bank failed.,shore,,\n"
        "bank,No sense and no word.,,,\n"
    )
    source = speeches.with_name("speeches.csv"), "--language", "en"
    options = ("--periods", "1800-1899,1900-1999", "--senses", tmp_path / "senses.csv")
    status, out, notes = lexshift("change", *source, "bank", *options)
    (message,) = notes.splitlines()
    assert (status, out) == (1, "")
    assert "3 rows cannot be used" in message
    assert "line 3: the text does not contain 'bank'; line 4: the text is empty" in message
    assert "line 5: line 2 gives the same usage another sense" in message


def test_rows_of_other_words_and_names_that_look_alike_are_pointed_out(tmp_path, capsys):
    table = "word,text,sense\nbank,A bank.,Shore\nbnak,A bank.,shore\nbank,My bank.,shore\n"
    assert len(read(tmp_path, table)) == 2
    notes = capsys.readouterr().err
    assert "1 row about bnak, first on line 3" in notes
    assert "'Shore' and 'shore' are kept as different senses" in notes
    with pytest.raises(InputError, match="of no word of this run"):
        read(tmp_path, table, {"lamp": ()})
