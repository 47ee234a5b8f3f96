import csv
import io
import json
import subprocess
import sys
from collections import Counter

import pytest

from helpers.corpora import FILLER, write_turnover

PERIODS = ("--periods", "1800-1899,1900-1999")


def test_index_and_documents_say_where_the_dates_came_from(lexshift, json_of, tmp_path):
    (tmp_path / "texts").mkdir()
    for name in ("fic_1850_1999.txt", "fic_1900_1850.txt"):
        (tmp_path / "texts" / name).write_text("The bank was closed.")
    index = ("index", tmp_path / "texts", "--language", "en", "--out", tmp_path / "index")
    status, _, notes = lexshift(*index, "--date-pattern", "fic_*_%Y")
    rows = json_of("documents", tmp_path / "index")["results"]
    assert [
        (row["first_year"], row["last_year"], row["words"]) for row in sorted(rows, key=str)
    ] == [
        (1999, 1999, 4),
        (1850, 1850, 4),
    ]
    assert (status, f"dates from {rows[0]['date_from']} (2)" in notes) == (0, True)

    (tmp_path / "about.csv").write_text(
        "shelfmark,year,party\nfic_1850_1999,1701,=Whig\nfic_1900_1850,1702,Tory\n"
    )
    table = ("--metadata", tmp_path / "about.csv", "--file-column", "shelfmark")
    assert "dates from column 'year' of about.csv (2)" in lexshift(*index, *table)[2]
    out = lexshift("documents", tmp_path / "index", "--format", "csv")[1]
    whig, _ = csv.DictReader(io.StringIO(out))
    assert (whig["first_year"], whig["metadata.party"]) == ("1701", "'=Whig")
    assert json.loads(whig["metadata"])["party"] == "=Whig"
    assert "party=Tory" in lexshift("documents", tmp_path / "index")[1]


def test_json_and_csv_hold_every_usage_and_the_counts(lexshift, json_of, speeches):
    command = ("concordance", speeches, "bank", "absent", *PERIODS, "--limit", 2)
    found = json_of(*command)
    lines = found["results"]
    assert Counter(line["text"][line["start"] : line["end"]] for line in lines) == {
        "bank": 33,
        "banks": 16,
    }
    assert [line["year"] for line in lines] == sorted(line["year"] for line in lines)
    assert [line["is_copy"] for line in lines] == [False] * 48 + [True]
    earlier, later, absent, _ = found["counts"]
    assert (earlier["forms"], later["copies"], absent["found"]) == ({"bank": 16, "banks": 8}, 1, 0)
    assert earlier["forms_per_million"]["banks"] == pytest.approx(8e6 / earlier["words"])

    _, out, notes = lexshift(*command, "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(out)))
    assert [row["text"][int(row["start"]) : int(row["end"])] for row in rows] == [
        line["form"] for line in lines
    ]
    assert "bank: bank 32, banks 16; 1 copy set aside" in notes
    assert lexshift("concordance", speeches, "absent", "--format", "csv")[1].startswith(
        "word,text,"
    )


def test_the_table_aligns_the_words_and_counts_each_form(lexshift, speeches):
    table = lexshift("concordance", speeches, "bank", "--sort", "right", "--limit", 10)[1]
    lines = [line for line in table.splitlines() if "[bank" in line]
    assert len({line.index("[") for line in lines}) == 1
    following = [line.split("]")[1].split()[0] for line in lines]
    assert (len(following), following) == (10, sorted(following))
    assert "10 of 49 lines" in table
    assert [line.split()[1] for line in table.splitlines() if line.startswith("banks ")] == ["16"]
    wider = lexshift("concordance", speeches, "bank", *PERIODS, "--context", 1, "--limit", 1)[1]
    assert [line[:4] for line in wider.splitlines() if "lamp" in line] == ["1800", "1900"]


@pytest.mark.parametrize(
    ("options", "periods"),
    [
        (("--where", "party=Whig"), [24]),
        (("--where", "Printer=Smith, Ann", "--where", "party=Whig,Tory"), [24]),
        (("--where", "party=Whig", *PERIODS), [12, 12]),
        (("--compare", "party=Whig, Tory"), {"Whig": 24, "Tory": 24}),
        (("--compare", "printer=Smith, Ann,Jones, Bo"), {"Smith, Ann": 24, "Jones, Bo": 24}),
        (("--compare", "party=Tory,Whig", "--periods", "1800-1805"), {"Tory": 3, "Whig": 3}),
        (
            ("--compare", "party=Whig,Tory", "--periods", "1900-1903,1800"),
            {"Whig 1800": 1, "Tory 1800": 0, "Whig 1900-1903": 2, "Tory 1900-1903": 2},
        ),
    ],
)
def test_groups_and_filters_select_documents(json_of, speeches, options, periods):
    counts = json_of("concordance", speeches, "lamp", *options)["counts"]
    found = {each["period"]: each["found"] for each in counts}
    assert (found if isinstance(periods, dict) else [*found.values()]) == periods


def test_wildcards_and_forms_left_out(json_of, speeches):
    counts = json_of("concordance", speeches, "bank*", "one=ban?*/-banks")["counts"]
    assert [each["forms"] for each in counts] == [{"bank": 32, "banks": 16}, {"bank": 32}]


def test_an_unknown_column_or_value_lists_those_that_there_are(lexshift, speeches):
    assert "party" in lexshift("concordance", speeches, "bank", "--where", "side=Whig")[2]
    assert "Tory" in lexshift("concordance", speeches, "bank", "--compare", "party=Whig,Green")[2]


@pytest.mark.slow
def test_concordance_imports_no_torch(speeches):
    script = f"""
import sys
from lexshift.cli.main import main
assert main(["concordance", {str(speeches)!r}, "bank"]) == 0
assert "torch" not in sys.modules
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, "[banks]" in result.stdout) == (0, True), result.stderr


def test_groups_differ_and_do_not_change(lexshift, json_of, speeches, tiny):
    command = ("change", speeches, "bank", "--compare", "party=Whig,Tory", "--model", tiny.folder)
    (row,) = json_of(*command)["results"]
    assert (row["earlier"], row["later"], row["turning_point"]) == ("Whig", "Tory", None)
    assert (row["earlier_copies"], row["later_copies"]) == (0, 1)
    table = lexshift(*command)[1]
    assert table.split()[:5] == ["word", "verdict", "first", "second", "difference"]
    assert "1 copy set aside" in table
    assert not [word for word in ("change", "period", "earlier", "gained") if word in table]


@pytest.mark.slow
def test_groups_are_compared_within_each_period(study, tmp_path):
    report = tmp_path / "report.html"
    _, out, _ = study("bank", "--compare", "party=Whig,Tory", "--report", report, "--format", "csv")
    assert {(row["earlier"], row["later"]) for row in csv.DictReader(out.splitlines())} == {
        ("Whig 1800-1899", "Tory 1800-1899"),
        ("Whig 1900-1999", "Tory 1900-1999"),
    }
    assert "Every two groups of one period were compared" in report.read_text()


@pytest.mark.slow
def test_a_scan_compares_groups(json_of, library, tiny, tmp_path):
    texts = sorted(library.with_name("texts").rglob("*.txt"))
    with (tmp_path / "all.csv").open("w", newline="") as file:
        rows = [[1900, "AB"[n % 2], "xxy"[n % 3], path.read_text()] for n, path in enumerate(texts)]
        csv.writer(file).writerows([["year", "side", "kind", "text"], *rows])
    scope = ("--language", "none", "--compare", "side=A,B", "--where", "kind=x")
    options = ("--candidates", 2, "--sample-size", 6, "--model", tiny.folder)
    rows = json_of("scan", tmp_path / "all.csv", *scope, *options)["results"]
    assert [(row["earlier"], row["later"]) for row in rows] == [("A", "B")] * 2
    # A document has each word of the filler twice, and any other word once.
    assert all(10 <= row["earlier_found"] / (1 + (row["word"] in FILLER)) < 40 for row in rows)


@pytest.mark.slow
def test_a_scan_lists_the_new_and_gone_words_in_every_output(lexshift, json_of, tiny, tmp_path):
    table, report = tmp_path / "words.csv", tmp_path / "report.html"
    command = ("scan", write_turnover(tmp_path / "texts.csv"), "--language", "en")
    command += ("--periods", "1800-1899,1900-1999", "--candidates", 1, "--model", tiny.folder)
    status, out, notes = lexshift(*command, "--new-and-gone", table, "--report", report)
    assert status == 0, notes
    assert "New in 1900-1999:\n  radio 101\n\nGone after 1800-1899:\n  musket 99\n" in out
    assert all(text in report.read_text() for text in ("Gone after", "musket", "A binomial test"))
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["word"], row["period"], row["found"]) for row in csv.DictReader(file)]
    assert {("radio", "1800-1899", "1"), ("radio", "1900-1999", "100")} < set(rows)
    # The table is ours, so a second run may replace it.
    listed = json_of(*command, "--new-and-gone", table)["new_and_gone"]
    assert rows == [(w["word"], p["label"], str(p["found"])) for w in listed for p in w["periods"]]
    assert "--new-and-gone must name" in lexshift(*command, "--new-and-gone", report)[2]


@pytest.mark.parametrize("measure", [None, "compare", "shift", "sense_change"])
def test_words_are_ranked_by_the_measure_asked_for(study, measure):
    words, asked = (
        ("absent", "bank", "lamp", "river", "loan"),
        ["--rank-by", measure] * bool(measure),
    )
    *rows, absent = json.loads(study(*words, *asked, "--format", "json")[1])["results"]
    values = [row[measure or "change"] for row in rows if row["reason"] is None]
    assert values == sorted(values, reverse=measure != "compare")
    assert (len(values) > 1, absent["change"]) == (True, None)
    table = study(*words, *asked)[1].splitlines()[1:5]
    assert [line.split()[0] for line in table] == [row["word"] for row in rows]


@pytest.mark.slow
def test_a_table_of_new_words_that_could_not_be_written_fails_the_scan(
    lexshift, tiny, tmp_path, monkeypatch
):
    monkeypatch.setattr("lexshift.cli.study._new_and_gone", lambda *_: None)
    command = ("scan", write_turnover(tmp_path / "texts.csv"), "--language", "en", *PERIODS)
    command += ("--candidates", 1, "--model", tiny.folder)
    status, out, notes = lexshift(*command, "--new-and-gone", tmp_path / "words.csv")
    assert (status, "verdict" in out, "words.csv was not written" in notes) == (1, True, True)
